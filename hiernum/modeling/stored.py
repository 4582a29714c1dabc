"""Mixins that checksum the model's and the tokenizer's files, whichever library saves or loads them."""

import json
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, overload

import torch
from safetensors import safe_open

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.modeling.interop import LoadingMixin
from hiernum.routes.fixed_tables import SLOTS
from hiernum.storage.checksums import file_checksums, read_header, seal, verify_seal
from hiernum.storage.confinement import check_model
from hiernum.storage.hub import CHECKSUMS_FILE, ONTOLOGY_FILE, TOKENIZER_FILE, verify_tokenizer

_TABLES = "ancestry.offsets", "ancestry.ancestors", "concept_channel.slots", "concept_channel.values"
# No trained or initialised layer ends in this many zero bytes.
_ZEROED_TAIL = 64


class StoredModel(LoadingMixin):
    """A mixin that saves weights with their checksum, and refuses damaged ones on loading."""

    @overload
    @classmethod
    def from_pretrained(
        cls, *args: Any, output_loading_info: Literal[True], **kwargs: Any
    ) -> tuple[Self, dict[str, Any]]: ...
    @overload
    @classmethod
    def from_pretrained(
        cls, *args: Any, output_loading_info: Literal[False] = ..., **kwargs: Any
    ) -> Self: ...
    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Self | tuple[Self, dict[str, Any]]:
        """Load the model into memory, and refuse damaged weights.

        Args:
            *args: A folder or a Hugging Face id, as for `PreTrainedModel.from_pretrained`.
            **kwargs: That method's options. With `output_loading_info=True`, return its report too.
        """
        # Memory-mapped weights would change with their file, and would keep Windows from replacing it.
        kwargs.setdefault("disable_mmap", True)
        return super().from_pretrained(*args, **kwargs)

    @classmethod
    def _load_pretrained_model(
        cls, model: Any, state_dict: Any, checkpoint_files: list[str] | None, *args: Any, **kwargs: Any
    ) -> Any:
        files = [Path(file) for file in checkpoint_files or () if file.endswith(".safetensors")]
        if not all([verify_seal(file) for file in files]):  # noqa: C419 (each file is verified)
            _check_unsealed(files, model.config.channel_size)
        return super()._load_pretrained_model(model, state_dict, checkpoint_files, *args, **kwargs)  # type: ignore[misc]

    def save_pretrained(
        self, save_directory: StrPath, is_main_process: bool = True, *args: Any, **kwargs: Any
    ) -> None:
        """Save as transformers does, and write each new weights file's checksum into its metadata.

        Args:
            save_directory: The folder to write to.
            is_main_process: Whether this is the process that writes, in a distributed run.
            *args: Passed to `PreTrainedModel.save_pretrained`.
            **kwargs: Passed to it too.
        """

        def weights() -> set[tuple[Path, int]]:
            files = Path(save_directory).glob("model*.safetensors")
            return {(file, file.lstat().st_mtime_ns) for file in files}

        writes = self.should_save_on_this_rank(is_main_process)  # type: ignore[attr-defined]
        before = weights() if writes else set()
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)  # type: ignore[misc]
        for file, _ in weights() - before if writes else ():
            seal(file)


class StoredTokenizer(LoadingMixin):
    """A mixin that saves checksums of the vocabulary and the ontology, and verifies them on loading."""

    vocab_files_names: ClassVar = {
        "tokenizer_file": TOKENIZER_FILE,
        "ontology_file": ONTOLOGY_FILE,
        "checksums_file": CHECKSUMS_FILE,
    }

    @classmethod
    def _from_pretrained(cls, files: dict[str, str | None], *args: Any, **kwargs: Any) -> Any:
        files.pop("checksums_file", None)
        if found := files.get("tokenizer_config_file"):
            # For a Hub id, this is the first point at which the local folder is known.
            check_model(Path(found).parent)
            verify_tokenizer(Path(found).parent)
        return super()._from_pretrained(files, *args, **kwargs)  # type: ignore[misc]

    def _save_pretrained(self, save_directory: StrPath, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        saved = super()._save_pretrained(save_directory, *args, **kwargs)  # type: ignore[misc]
        names = {Path(file).name for file in saved} & {TOKENIZER_FILE, ONTOLOGY_FILE}
        listing = Path(save_directory, CHECKSUMS_FILE)
        listing.write_text(
            json.dumps(file_checksums(listing.parent, names), indent=2) + "\n", encoding="utf-8"
        )
        return (*saved, str(listing))


def _check_unsealed(files: list[Path], channel_size: int) -> None:
    """Refuse weights that have no checksum if their tables are invalid or their file ends in zeros.

    safetensors stores wide types first, so float32 weights end in the int32 tables, and 16-bit ones in a
    layer's weights.
    """
    tensors: dict[str, torch.Tensor] = {}
    for file in files:
        with safe_open(file, "pt", backend="pread") as stored:
            tensors |= {name: stored.get_tensor(name) for name in set(_TABLES) & set(stored.keys())}
    tables = [tensors[name] for name in _TABLES if name in tensors]
    if (len(tables) == len(_TABLES) and not _are_valid(channel_size, *tables)) or _ends_in_zeros(files[-1]):
        raise HiernumError(
            f"{files[-1]} is damaged: it holds values that no model has, such as zeros. Copy it again."
        )


def _are_valid(channel_size: int, *tables: torch.Tensor) -> bool:
    """Check that each concept has ancestors, and its own channel slot or hashed ones.

    `ontology_weights.fill` guarantees both.
    """
    offsets, ancestors, slots, values = tables
    slots, has_own = slots[1:], (values[1:] == 1 / SLOTS).all(dim=1)
    own, hashed = slots[has_own], slots[~has_own]
    return bool(
        (offsets[1:].diff() > 0).all()
        and offsets[-1] == len(ancestors)
        and ((ancestors > 0) & (ancestors <= len(slots))).all()
        and (own.sort(dim=0).values == torch.arange(len(own))[:, None]).all()
        and (hashed >= len(own)).all()
        and (values[1:] != 0).all()
        # In a narrow channel all of a concept's slots can be 0 by chance.
        and (channel_size < 2 * SLOTS or hashed[-1:].any(dim=1).all())
    )


def _ends_in_zeros(file: Path) -> bool:
    with file.open("rb") as stream:
        header = read_header(stream)
        header.pop("__metadata__", None)
        last = max(header, key=lambda name: header[name]["data_offsets"][::-1])
        start, end = header[last]["data_offsets"]
        stream.seek(-min(_ZEROED_TAIL, end - start), 2)
        return last.endswith(".weight") and not any(stream.read())
