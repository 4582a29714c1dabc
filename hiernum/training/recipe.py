"""The settings of a training run."""

import tomllib
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from hiernum.common.checks import check_settings, is_non_negative, is_positive_int
from hiernum.common.files import StrPath, decode, read_bytes
from hiernum.errors import HiernumError
from hiernum.routes.settings import Routes

MIX: dict[str, float] = {"synonym": 8, "definition": 3, "parent": 1, "opposite": 1, "list": 3}
TEACHER_RATE = 3e-4


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a training run, each also a keyword of `train` and a key of its TOML file.

    Attributes:
        base: The folder or Hugging Face id of the model to start from. None chooses by language.
        max_steps: How many steps to take. None chooses from the amount of data; 0 leaves the weights alone.
        seed: Decides the splits, the examples and the tag dropout.
        batch_size: Examples a step on each process.
        learning_rate: The peak rate of the base's layers.
        new_layer_factor: The added layers' learning rate, as a multiple of that.
        tag_dropout: The share of mentions hidden from the model, so that it copes when the tagger misses one.
        mix: The sampling weight of each kind of the ontology's examples. A kind that is left out has 0.
        anchor: Weight interpolation: the share of the initial weights that is mixed into the trained ones, to
            keep what the base knew.
        lora_rank: Above 0, the base's layers learn through adapters of this rank, merged at the end.
        mixed_precision: Whether to multiply in bfloat16, where the hardware can.
        routes: The routes' settings. None takes the defaults, and fits their weights on validation data.
    """

    base: StrPath | None = None
    max_steps: int | None = None
    seed: int = 0
    batch_size: int = 48
    learning_rate: float = 1e-4
    new_layer_factor: float = 5
    tag_dropout: float = 0.3
    mix: dict[str, float] = field(default_factory=MIX.copy)
    anchor: float = 0
    lora_rank: int = 0
    mixed_precision: bool = True
    routes: Routes | str | None = None

    def __post_init__(self) -> None:
        for name in ("max_steps", "seed", "batch_size", "lora_rank"):
            if isinstance(value := getattr(self, name), Integral) and not isinstance(value, bool):
                object.__setattr__(self, name, int(value))  # NumPy's integers are not JSON.
        steps = self.max_steps
        checks = {
            "base": (
                isinstance(self.base, str | None) or hasattr(self.base, "__fspath__"),
                "a folder or a model's id",
            ),
            "max_steps": (steps is None or (type(steps) is int and steps >= 0), "a whole number, 0 or more"),
            "seed": (type(self.seed) is int and 0 <= self.seed < 2**32, "a whole number from 0 to 2**32 - 1"),
            "batch_size": (is_positive_int(self.batch_size) and self.batch_size >= 4, "4 or more"),
            "learning_rate": (is_non_negative(self.learning_rate, below=1), "from 0 to below 1"),
            "new_layer_factor": (is_non_negative(self.new_layer_factor), "0 or more"),
            "tag_dropout": (is_non_negative(self.tag_dropout, below=1), "from 0 to below 1"),
            "mix": (_is_mix(self.mix), f"a table of numbers, not all 0, for some of {', '.join(MIX)}"),
            "anchor": (is_non_negative(self.anchor, below=1), "from 0 to below 1"),
            "lora_rank": (type(self.lora_rank) is int and self.lora_rank >= 0, "a whole number, 0 or more"),
            "mixed_precision": (isinstance(self.mixed_precision, bool), "true or false"),
        }
        check_settings(self, checks)
        if self.routes is not None:
            object.__setattr__(self, "routes", Routes.of(self.routes))


def _is_mix(mix: object) -> bool:
    return (
        isinstance(mix, dict)
        and mix.keys() <= MIX.keys()
        and all(map(is_non_negative, mix.values()))
        and any(mix.values())
    )


def make_recipe(config: StrPath | None, has_teacher: bool = False, /, **overrides: Any) -> Recipe:
    """Read a recipe from the TOML file `config`, if any, and apply the overrides that are not None.

    With a teacher the default learning rate is higher, since each step then has thousands of pairs.
    """
    settings: dict[str, Any] = {"learning_rate": TEACHER_RATE} if has_teacher else {}
    if config is not None:
        text = decode(read_bytes(config), config)
        try:
            settings |= tomllib.loads(text)
            if isinstance(settings.get("routes"), dict):
                settings["routes"] = _build(Routes, settings["routes"])
            _build(Recipe, settings)
        except (tomllib.TOMLDecodeError, HiernumError) as error:
            raise HiernumError(f"The recipe {config} is not right: {error}") from error
    _check_names(Recipe, overrides)
    return Recipe(**settings | {name: value for name, value in overrides.items() if value is not None})


def _build(kind: type, settings: dict[str, Any]) -> Any:
    _check_names(kind, settings)
    return kind(**settings)


def _check_names(kind: type, settings: dict[str, Any]) -> None:
    known = [one.name for one in fields(kind)]
    if unknown := settings.keys() - known:
        raise HiernumError(f"Unknown setting {min(unknown)!r}. The settings are {', '.join(known)}.")
