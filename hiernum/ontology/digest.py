"""A hash of all that an encoder takes from an ontology."""

import hashlib
import json

from hiernum.ontology.core import Ontology


def ontology_digest(ontology: Ontology) -> str:
    """Hash the concepts' ids, names and links, but not their definitions or the name of their file."""
    plain = ontology.contents.plain()
    kept = [plain[field] for field in ("ids", "names", "links", "equivalents", "opposites")]
    return hashlib.sha256(json.dumps(kept).encode()).hexdigest()
