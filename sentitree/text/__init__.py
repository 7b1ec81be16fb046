"""Words: the vocabulary, the tokeniser and pretrained vectors."""
