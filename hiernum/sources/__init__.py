"""One protocol over everything that scores pairs: vectors, models, ontologies, tables and functions."""

from hiernum.sources.base import Source, VectorSource
from hiernum.sources.loading import as_source, as_sources

__all__ = ["Source", "VectorSource", "as_source", "as_sources"]
