"""One checksum for any values, by which caches, checkpoints and encoders are told apart."""

import hashlib
import json


def digest(*values: object) -> str:
    """Return the SHA-256 of these values as JSON, in hexadecimal. What JSON lacks is hashed by its `str`."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()
