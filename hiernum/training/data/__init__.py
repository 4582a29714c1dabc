"""A run's training examples and held-out tasks."""
