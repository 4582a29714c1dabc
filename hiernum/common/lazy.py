"""Importing a package's modules when they are first used as its attributes."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def import_submodule(package: str, name: str) -> ModuleType:
    """Import `package.name` for the package's `__getattr__`, or raise `AttributeError` if there is none."""
    if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
        return import_module(f"{package}.{name}")
    raise AttributeError(f"module {package!r} has no attribute {name!r}")
