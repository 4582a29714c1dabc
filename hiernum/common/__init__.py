"""General helpers that do not depend on ontologies or models."""
