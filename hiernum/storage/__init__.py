"""Finding, checking, locking and replacing a stored folder."""
