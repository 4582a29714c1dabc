"""Plumbing that knows nothing of ontologies or models."""
