"""From a text to the concepts that it is about.

This package knows no model. `linking.Linker` takes a tagger and a function that embeds texts, `name_index`
caches what it needs of the ontology's names, `ranking` orders the concepts for one mention, and
`word_overlap` compares wording.
"""
