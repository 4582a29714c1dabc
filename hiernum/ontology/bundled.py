"""Finding the ontology that comes with the package."""

from pathlib import Path
from typing import Any

BUNDLED = "political-news"


def bundled_folder() -> Path:
    """Return the folder of the bundled ontology and its sample data, installed or in a checkout."""
    package = Path(__file__).parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent / "ontologies"


def resolve_bundled(source: Any) -> Any:
    """Return `source`, or the bundled ontology's file for None and for its name, unless a file has that."""
    is_bundled = source is None or (
        isinstance(source, str) and source == BUNDLED and not Path(source).exists()
    )
    return bundled_folder() / f"{BUNDLED}.ttl" if is_bundled else source
