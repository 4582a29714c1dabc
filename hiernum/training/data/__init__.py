"""The examples that a run learns from, and the tasks that it holds out."""
