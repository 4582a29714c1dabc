"""Hashing Python values, to identify caches, checkpoints and encoders."""

import hashlib
import json


def digest(*values: object) -> str:
    """Return the hexadecimal SHA-256 of these values as JSON. Other types are hashed by their `str`."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()
