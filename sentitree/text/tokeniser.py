"""Raw text to sentences of tokens, in a corpus's own convention, with character offsets.

`sentencex` finds the sentences and `regex` cuts them. The patterns here only state where each
corpus draws its word boundaries.
"""

import math
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex
import sentencex

from sentitree.text.markup import laid_out, unescaped

MAX_SENTENCE_WORDS = 100
_WINDOW_CHARACTERS = 2000

_LETTER = r"[\p{L}\p{M}\p{N}]"
_NOT = rf"(?i:n['’]t)(?!{_LETTER})"
_CLITIC = rf"['’](?i:s|re|ve|ll|d|m|em)(?!{_LETTER})"
_REPEATED = "{1,1000}+"  # each turn of a group takes memory, so a longer word is cut
_WHOLE = [
    r"[a-zA-Z]{1,30}+(?<!(?i:nt|not|na|ta))(?=,? )",  # only a short cut for most words
    r"-[LR][RSC]B-",
    r"(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]']",
    rf"[\w.+-]{{1,64}}@{_LETTER}[\w-]*(?:\.[\w-]+){_REPEATED}",
    rf"(?<![^\s.!?])(?:[:;=]['’]?-?[()\[\]DPp/\\|]|<3)(?!{_LETTER})|[:;]-[()]",
    r"</?\p{L}+/?>",
    r"\p{Regional_Indicator}{2}",  # `\X` would count all the flags before this one
]
_PATTERNS = {
    "penn": [
        *_WHOLE,
        rf"(?:\p{{L}}\.){{2,100}}(?!{_LETTER})",
        r"(?:Mrs?|Ms|Dr|Jr|Sr|St|Inc|vs|etc)\.|[A-HJ-Z]\.(?= \p{Lu})",
        rf"(?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))|{_NOT}|{_CLITIC}",
        rf"(?<!{_LETTER})['’]\d\ds",
        rf"(?={_LETTER})(?:(?!{_NOT}){_LETTER}|(?:[-/]|(?!{_CLITIC})['’])(?={_LETTER})"
        rf"|(?<=\d)[.,:](?=\d)|\*+(?=\p{{L}})){_REPEATED}",
        r"\.{2,}|\. \. \.|-{2,}|[!?]+|``|''|\*+|(?!\s)\X",
    ],
    "mr": [*_WHOLE, rf"{_LETTER}++(?:(?:[-/'’]++{_LETTER}++){_REPEATED})?", r"-{2,}|(?!\s)\X"],
}
_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|could|would|should|ca|wo|ai"
_PATTERNS["typed"] = [
    rf"\b(?i:(?:{_AUXILIARY})(?=nt\b))",
    r"\d{1,3}(?:\.\d)?(?=/\d{1,3}\b(?!/))",  # a rating such as 9/10 is three words
    *_PATTERNS["penn"],
]
_BARE_NEGATIONS = {"nt", "NT"}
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
_SURROGATE = regex.compile("[\ud800-\udfff]")


class Sentence(NamedTuple):
    """Tokens as the corpus would spell them, and where each stands in the text."""

    words: list[str]
    offsets: list[tuple[int, int]]


class Tokeniser:
    """`convention` is `penn` for SST (`ca n't`, `-LRB-`), `mr` (`can't`, `(`), or `typed`.

    `typed` is `penn`, but undoes HTML entities, reads `cant` as `ca n't` and any link as `http`,
    and ends every sentence with punctuation. A period that it adds takes up no characters.

    If it `reads_markup`, HTML's tags are no words, and `<br>` or a line break ends a sentence.
    """

    def __init__(self, convention: str = "penn", reads_markup: bool = True) -> None:
        self.convention, self._reads_markup = convention, reads_markup
        self._is_penn, self._is_typed = convention != "mr", convention == "typed"
        self._spellings = _SPELLINGS["penn" if self._is_penn else "mr"]
        self._pattern = regex.compile("|".join(_PATTERNS[convention]))

    def tokens(self, text: str) -> Sentence:
        """The whole text as one sequence."""
        text = _encodable(text)
        offsets = [match.span() for match in self._pattern.finditer(text)]
        words = [text[a:b] for a, b in offsets]
        for index, word in enumerate(words):
            if not (word.isalnum() and word.isascii()) or word in _BARE_NEGATIONS:
                words[index] = self._spell(word, text, offsets[index][0])
        return Sentence(words, offsets)

    def sentences(self, text: str) -> list[Sentence]:
        """A sentence of more than `MAX_SENTENCE_WORDS` comes back in even pieces."""
        text, places = unescaped(text) if self._is_typed and "&" in text else (text, None)
        text, ends = laid_out(text) if self._reads_markup else (text, [])
        words, offsets = tokens = self.tokens(text)
        if not words:
            return []
        cuts = {*_sentence_starts(_encodable(text), tokens, ends), len(words)}
        if places is not None:
            offsets = [(places[start], places[end]) for start, end in offsets]
        sentences = []
        for first, last in pairwise(sorted(cuts)):
            own, spans = words[first:last], offsets[first:last]
            if self._is_typed and own[-1][0] not in ".!?":
                own, spans = [*own, "."], [*spans, (spans[-1][1], spans[-1][1])]
            pieces = math.ceil(len(own) / MAX_SENTENCE_WORDS)
            bounds = (len(own) * piece // pieces for piece in range(pieces + 1))
            sentences += [Sentence(own[a:b], spans[a:b]) for a, b in pairwise(bounds)]
        return sentences

    def words(self, text: str) -> list[list[str]]:
        """Sentence by sentence. A corpus keeps these, so a word that repeats is one object."""
        return [[*map(sys.intern, sentence.words)] for sentence in self.sentences(text)]

    def _spell(self, word: str, text: str, start: int) -> str:
        if word in _BARE_NEGATIONS:
            return "n't" if self._is_typed and text[max(0, start - 1) : start].isalpha() else word
        if self._is_typed and word.startswith(("http://", "https://", "www.")):
            return "http"
        word = unicodedata.normalize("NFC", word).translate(_TYPOGRAPHY)
        if not self._is_penn:
            return self._spellings.get(word, word)
        if word in _OPENING_QUOTES:
            if start == 0 or text[start - 1].isspace() or text[start - 1] in "([{":
                return _OPENING_QUOTES[word]
            return "''" if word == '"' else word
        return self._spellings.get(word) or word.replace("/", "\\/").replace("*", "\\*")


def _sentence_starts(text: str, tokens: Sentence, ends: list[int]) -> set[int]:
    """Among the tokens. `ends` are where the text's layout ends a sentence."""
    words, offsets = tokens
    cuts = sorted({0, *(bisect_left(offsets, (end, 0)) for end in ends), len(words)})
    # A line without a word, such as `-----`, stays with its neighbour.
    firsts = [a for a, b in pairwise(cuts) if any(word[0].isalnum() for word in words[a:b])]
    starts = set()
    for first, last in pairwise([0, *firsts[1:], len(words)]):
        starts.add(index := first)
        at, end = offsets[first][0] if first else 0, offsets[last][0] if last < len(words) else None
        for boundary in _boundaries(text[at:end]):
            index = bisect_left(offsets, (at + boundary, 0), index)
            # Stray punctuation, or an emoticon, belongs to the sentence before it.
            while index < last and not _opens_sentence(words[index]):
                index += 1
            starts.add(index)
    return starts


def _boundaries(text: str) -> Iterator[int]:
    """Where each sentence but the last ends. `sentencex` takes cubic time on some inputs, so it
    reads a window at a time, from the start of the sentence that the window before cut short."""
    start = 0
    while True:
        window = text[start : start + _WINDOW_CHARACTERS]
        ends = [b["end_index"] for b in sentencex.get_sentence_boundaries("en", window)[:-1]]
        yield from (start + end for end in ends)
        if start + len(window) == len(text):
            return
        start += ends[-1] if ends and ends[-1] else len(window)


def _opens_sentence(word: str) -> bool:
    return word[0].isalnum() or word in ("``", "`", "-LRB-", '"', "(")


def _encodable(text: str) -> str:
    """Half a surrogate pair, which JSON allows, cannot be passed to the libraries."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
