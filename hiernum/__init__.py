"""Give a text encoder your ontology."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import wrapt

from hiernum.algebra import HierNum
from hiernum.common.lazy import import_submodule
from hiernum.common.versions import __version__ as __version__
from hiernum.errors import HiernumError

if TYPE_CHECKING:
    from hiernum.alignment import align
    from hiernum.encoding import Encoder
    from hiernum.evaluation import evaluate
    from hiernum.fusion import fuse
    from hiernum.ontology import Ontology
    from hiernum.tagging import Tagger
    from hiernum.training import train

__all__ = ["Encoder", "HierNum", "HiernumError", "Ontology", "Tagger", "align", "evaluate", "fuse", "train"]

# Speed trick: imported on first use, so that `import hiernum` costs neither torch nor NumPy.
_MODULES = {
    "Encoder": "encoding",
    "Ontology": "ontology",
    "Tagger": "tagging",
    "align": "alignment",
    "evaluate": "evaluation",
    "fuse": "fusion",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        return import_submodule(__name__, name)
    return getattr(import_module(f"hiernum.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


@wrapt.when_imported("transformers")
def _register_with_transformers(_: object) -> None:
    """Register the model classes. That takes seconds, so it waits until transformers is imported."""
    import_module("hiernum.modeling")
