"""RDF's syntaxes, and the interpretation of triples as a concept hierarchy."""
