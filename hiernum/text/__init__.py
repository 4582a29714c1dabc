"""What is known about words and scripts. Nothing here imports an ontology."""
