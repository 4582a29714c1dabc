"""The method: the three routes by which an ontology enters a score. Nothing here imports torch."""
