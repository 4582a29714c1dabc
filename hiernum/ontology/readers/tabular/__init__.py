"""Ontologies as tables, lists of paths and flat dictionaries."""
