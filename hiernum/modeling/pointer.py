"""A saved folder's pointer to the installed classes.

Without it, `AutoTokenizer` in a process that has not imported hiernum would silently return a plain one.
"""

from pathlib import Path

from hiernum.files import StrPath

MODULE = "hiernum_classes"


def write_pointer(folder: StrPath) -> str:
    path = Path(folder, f"{MODULE}.py")
    path.write_text(
        "from hiernum.modeling import *  # this model needs the hiernum package\n", encoding="utf-8"
    )
    return str(path)


class Installed:
    """Keeps transformers from copying a class's source into the folder, as it does for remote code."""

    @classmethod
    def register_for_auto_class(cls, auto_class: object = None) -> None:
        return None
