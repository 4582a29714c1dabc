"""What is known about words and scripts. Nothing here imports an ontology, the tagger or a model.

tokens, splitters    cut text into tokens, and names into words
syllables            the tokens and word ends of Chinese, Japanese, Korean, Thai and their neighbours
quantities           the spellings of numbers and units
folding              normalise names and tokens for comparison
english, russian     word lists, lemmas and roots; `languages` joins the two
cues                 the words that deny, doubt or date a mention, one file a language
word_classes         rough parts of speech
misspellings         the correction of one slip in a long word
qualifiers           everyday words that only qualify something else
antonyms             opposite words
transliteration      words in Latin letters, and their phonetic keys
scripts              text that a model's tokenizer cannot read
"""
