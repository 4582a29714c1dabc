"""Reading graphs, known links and translations, and writing matches."""
