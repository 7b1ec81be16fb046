"""Raw text to sentences of tokens, in a corpus's own convention, with character offsets.

`sentencex` finds the sentences and `tokenizers` cuts them. The patterns here only state where each
corpus draws its word boundaries.
"""

import re
import unicodedata
from typing import NamedTuple

import sentencex
from tokenizers import Regex, pre_tokenizers

MAX_SENTENCE_WORDS = 100

_LETTER = r"[\p{L}\p{M}\p{N}]"
_NOT = rf"(?i:n['’]t)(?!{_LETTER})"
_CLITIC = rf"['’](?i:s|re|ve|ll|d|m|em)(?!{_LETTER})"
_WHOLE = [
    r"-[LR][RSC]B-",
    r"(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]']",
    rf"[\w.+-]{{1,64}}@{_LETTER}[\w-]*(?:\.[\w-]+)+",
    rf"(?<![^\s.!?])(?:[:;=]['’]?-?[()\[\]DPp/\\|]|<3)(?!{_LETTER})|[:;]-[()]",
    r"</?\p{L}+/?>",
]
_PATTERNS = {
    "penn": [
        *_WHOLE,
        rf"(?:\p{{L}}\.){{2,}}(?!{_LETTER})|(?:Mrs?|Ms|Dr|Jr|Sr|St|Inc|vs|etc)\.|[A-HJ-Z]\.(?= \p{{Lu}})",
        rf"(?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))|{_NOT}|{_CLITIC}",
        rf"(?<!{_LETTER})['’]\d\ds",
        rf"(?:(?!{_NOT}){_LETTER})(?:(?!{_NOT}){_LETTER}|(?:[-/]|(?!{_CLITIC})['’])(?={_LETTER})"
        r"|(?<=\d)[.,:](?=\d)|\*+(?=\p{L}))*",
        r"\.{2,}|\. \. \.|-{2,}|[!?]+|``|''|\*+|(?!\s)\X",
    ],
    "mr": [*_WHOLE, rf"{_LETTER}(?:{_LETTER}|[-/'’]+(?={_LETTER}))*", r"-{2,}|(?!\s)\X"],
}
_TYPOGRAPHY = str.maketrans({"’": "'", "—": "--", "–": "--", "…": "..."})
_SPELLINGS = {
    "penn": {
        **{"(": "-LRB-", ")": "-RRB-", "[": "-LRB-", "]": "-RRB-", "{": "-LRB-", "}": "-RRB-"},
        **{"“": "``", "”": "''", "‘": "`", ". . .": "...", "..": "...", "....": "..."},
    },
    "mr": {"“": '"', "”": '"', "‘": "'"},
}
_OPENING_QUOTES = {'"': "``", "'": "`"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Sentence(NamedTuple):
    """Tokens as the corpus would spell them, and where each stands in the text."""

    words: list[str]
    offsets: list[tuple[int, int]]


class Tokeniser:
    """Args: convention: `penn` for SST (`ca n't`, `-LRB-`), or `mr` (`can't`, `(`)."""

    def __init__(self, convention: str = "penn") -> None:
        self._is_penn = convention == "penn"
        self._spellings = _SPELLINGS[convention]
        pattern = Regex("|".join(_PATTERNS[convention]))
        self._cut = pre_tokenizers.Split(pattern, "removed", invert=True).pre_tokenize_str

    def tokens(self, text: str) -> Sentence:
        """The whole text as one sequence."""
        tokens = self._cut(_encodable(text))
        words = [self._spell(word, text, start) for word, (start, _) in tokens]
        return Sentence(words, [offsets for _, offsets in tokens])

    def sentences(self, text: str) -> list[Sentence]:
        """A sentence of more than `MAX_SENTENCE_WORDS` comes back in even pieces."""
        words, offsets = self.tokens(text)
        if not words:
            return []
        boundaries = sentencex.get_sentence_boundaries("en", _encodable(text))
        ends = iter([boundary["end_index"] for boundary in boundaries[:-1]])
        sentences, first, end = [], 0, next(ends, len(text))
        cuts = []
        if end < len(text):
            for index, (start, _) in enumerate(offsets):
                if start >= end:
                    # Stray punctuation, or an emoticon, belongs to the sentence before it.
                    if words[index][0].isalnum() or words[index] in ("``", "`", "-LRB-"):
                        cuts.append(index)
                        while end <= start:
                            end = next(ends, len(text))
        for last in (*cuts, len(words)):
            pieces = -((first - last) // MAX_SENTENCE_WORDS)
            for piece in range(pieces):
                part = slice(*(first + (last - first) * p // pieces for p in (piece, piece + 1)))
                sentences.append(Sentence(words[part], offsets[part]))
            first = last
        return sentences

    def _spell(self, word: str, text: str, start: int) -> str:
        if word.isalnum() and word.isascii():
            return word
        word = unicodedata.normalize("NFC", word).translate(_TYPOGRAPHY)
        if not self._is_penn:
            return self._spellings.get(word, word)
        if word in _OPENING_QUOTES:
            if start == 0 or text[start - 1].isspace() or text[start - 1] in "([{":
                return _OPENING_QUOTES[word]
            return "''" if word == '"' else word
        return self._spellings.get(word) or word.replace("/", "\\/").replace("*", "\\*")


def _encodable(text: str) -> str:
    """Half a surrogate pair, which JSON allows, cannot be passed to the libraries."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
