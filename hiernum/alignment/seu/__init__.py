"""The default aligner, its features and their fitted weights."""
