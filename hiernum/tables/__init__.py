"""Tables of pairs and of texts, read as people save them and written so that text stays text."""

from hiernum.tables.pairs import Pairs, read_pairs
from hiernum.tables.texts import read_texts
from hiernum.tables.writing import write_table

__all__ = ["Pairs", "read_pairs", "read_texts", "write_table"]
