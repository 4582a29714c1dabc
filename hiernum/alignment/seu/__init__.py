"""The default aligner and its evidence."""
