"""From a text to the concepts that it is about."""
