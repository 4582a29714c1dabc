"""One protocol over everything that scores pairs: vectors, models, ontologies, tables and functions."""

from functools import partial

from hiernum.common.lazy import import_submodule
from hiernum.sources.loading import as_source, as_sources
from hiernum.sources.protocol import Source, VectorSource

__all__ = ["Source", "VectorSource", "as_source", "as_sources"]

__getattr__ = partial(import_submodule, __name__)
