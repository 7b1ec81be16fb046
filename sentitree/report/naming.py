"""A short name for a point, in the words of the texts that make it."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from sentitree.report.mentions import NOWHERE, Mention
from sentitree.report.terms import lexicon, stem
from sentitree.text.markup import readable

type Phrase = tuple[str, ...]

_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}'’-]*|\S")
_ENOUGH = 400  # mentions
_LONGEST = 4  # words
_USUAL = 0.35  # of the passages have a word, if the name may have it
_ATTESTED = 0.08  # of the uses of a word lie in a phrase, if that may stand for it


def name_of(mentions: Sequence[Mention], texts: Sequence[str], has_thing: bool) -> str:
    """The commonest of the marked words, within a common phrase if they have one. That is true of
    many mentions, as it adds no word that most of them lack."""
    some = mentions[:: 1 + len(mentions) // _ENOUGH]
    # A thing's name alone says nothing of what is wrong with it.
    some = [m for m in some if not m.thing[0] <= m.mark[0] < m.thing[1]] or some
    if has_thing:  # `poor food` also covers `no food`, but not the other way round
        judged = [m for m in some if _is_verdict(texts[m.text][slice(*m.mark)])]
        some = judged if len(judged) >= _USUAL * len(some) else some
    parts = [_around(mention, texts[mention.text]) for mention in some]
    counts = Counter(each for part in parts for each in {stem(w) for side in part for w in side})
    usual = {each for each, count in counts.items() if count >= max(2, _USUAL * len(some))}
    core, uses = _commonest([within for _, within, _ in parts])
    stems = _stems(core)
    fitting = (part for part in parts if _stems(part[1]) == stems)
    if longer := [phrase for part in fitting for phrase in _extended(*part, usual)]:
        phrase, count = _commonest(longer)
        if count >= max(2, _ATTESTED * uses) and len(phrase) <= _LONGEST:
            return " ".join(phrase)
    return " ".join(core)


def _is_verdict(words: str) -> bool:
    return stem(words.split()[-1]) in lexicon().verdicts


def _stems(phrase: Phrase) -> Phrase:
    return tuple(map(stem, phrase))


def _commonest(phrases: Sequence[Phrase]) -> tuple[Phrase, int]:
    """In its usual form, with the count of all its forms. A short one goes first."""
    counts = Counter(map(_stems, phrases))
    best = max(counts, key=lambda stems: (len(stems) <= _LONGEST, counts[stems], -len(stems)))
    forms = Counter(phrase for phrase in phrases if _stems(phrase) == best)
    return forms.most_common(1)[0][0], counts[best]


def _around(mention: Mention, text: str) -> tuple[Phrase, Phrase, Phrase]:
    """The passage's words before the mark, within it, and after it."""
    (start, end), (first, last) = mention.mark, mention.passage
    if mention.thing != NOWHERE:
        start, end = min(start, mention.thing[0]), max(end, mention.thing[1])
    while start > first and text[start - 1].isalpha():  # the `does` of `doesn't`
        start -= 1
    before, within, after = (
        tuple(_TOKEN.findall(readable(text[a:b]).lower().replace("’", "'")))
        for a, b in ((first, start), (start, end), (end, last))
    )
    return before, within, after


def _extended(before: Phrase, within: Phrase, after: Phrase, usual: set[str]) -> Iterator[Phrase]:
    lists = lexicon()

    empty = lists.fillers, lists.verdicts, lists.wholes, lists.particles

    def is_telling(word: str) -> bool:
        is_empty = any(stem(word) in each for each in empty)
        is_grammar = word in lists.negations or word in lists.breaks
        return word.isalpha() and stem(word) in usual and not (is_empty or is_grammar)

    def is_link(word: str) -> bool:
        return word.isalpha() and stem(word) in lists.fillers

    verb = stem(after[1]) if after[1:] and after[0] == "to" else None
    if verb in usual and verb not in lists.fillers:
        yield within + after[:2]  # `easy to use`
    for size in (1, 2):
        left, right = before[-size:], after[:size]
        if (
            len(left) == size
            and (left[0] in lists.leads or is_telling(left[0]))
            and all(map(is_link, left[1:]))
        ):
            yield left + within
        if len(right) == size and is_telling(right[-1]) and all(map(is_link, right[:-1])):
            yield within + right
