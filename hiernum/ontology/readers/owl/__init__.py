"""OWL's own syntaxes, which are mapped to triples, and reasoning."""
