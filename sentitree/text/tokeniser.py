"""Raw text to sentences of tokens, in a corpus's own convention, with character offsets.

`sentencex` finds the sentences and `tokenizers` cuts them. The patterns here only state where each
corpus draws its word boundaries.
"""

import math
import re
import unicodedata
from bisect import bisect_left
from itertools import pairwise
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
        rf"(?:\p{{L}}\.){{2,}}(?!{_LETTER})",
        r"(?:Mrs?|Ms|Dr|Jr|Sr|St|Inc|vs|etc)\.|[A-HJ-Z]\.(?= \p{Lu})",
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
        "(": "-LRB-",
        ")": "-RRB-",
        "[": "-LRB-",
        "]": "-RRB-",
        "{": "-LRB-",
        "}": "-RRB-",
        "“": "``",
        "”": "''",
        "‘": "`",
        ". . .": "...",
        "..": "...",
        "....": "...",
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
    """`convention` is `penn` for SST (`ca n't`, `-LRB-`), or `mr` (`can't`, `(`)."""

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
        cuts = {0, len(words)}
        index = 0
        for boundary in boundaries[:-1]:
            index = bisect_left(offsets, (boundary["end_index"], 0), index)
            # Stray punctuation, or an emoticon, belongs to the sentence before it.
            while index < len(words) and not _opens_sentence(words[index]):
                index += 1
            cuts.add(index)
        sentences = []
        for first, last in pairwise(sorted(cuts)):
            pieces = math.ceil((last - first) / MAX_SENTENCE_WORDS)
            bounds = (first + (last - first) * piece // pieces for piece in range(pieces + 1))
            sentences += [Sentence(words[a:b], offsets[a:b]) for a, b in pairwise(bounds)]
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


def _opens_sentence(word: str) -> bool:
    return word[0].isalnum() or word in ("``", "`", "-LRB-", '"', "(")


def _encodable(text: str) -> str:
    """Half a surrogate pair, which JSON allows, cannot be passed to the libraries."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
