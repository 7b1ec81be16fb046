"""What a text holds besides its words: HTML's tags and entities, and line breaks."""

import html
from collections.abc import Iterator
from itertools import pairwise

import regex

_BLOCKS = (
    "br|p|div|li|ul|ol|dl|dt|dd|h[1-6]|hr|tr|td|th|table|blockquote|pre|section|article|header"
    "|footer|nav|figure|center|body|head|title|html"
)
_INLINE = (
    "a|b|i|u|s|q|em|strong|span|font|small|big|sub|sup|code|tt|abbr|cite|del|ins|mark|strike|wbr"
    "|img|video|iframe|svg|form|input|button|thead|tbody|meta|script|style"
)
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))*+"""
# Only HTML's own names count, so that `<sigh>` and `List<String>` remain words.
_TAG = regex.compile(rf"(?i)</?(?:(?P<block>{_BLOCKS})|{_INLINE}){_ATTRIBUTES}\s*+/?>")
_ENTITY = regex.compile(r"&#?\w{1,10};")
_PARAGRAPH = regex.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n|\Z))++")
_LINE = regex.compile(r"[^\r\n]+")
_UNFINISHED = regex.compile(
    r"(?:,|\b(?:an?|the|and|or|but|of|to|in|with|for|my|is|was|are|were|not|very))\s*$"
)
# Lines that are narrower than this were not wrapped. The second is for text without capitals.
_NARROWEST, _NARROWEST_UNCASED = 20, 45


def unescaped(text: str) -> tuple[str, list[int]]:
    """The text without HTML entities, and where each of its characters, and its end, stood."""
    places: list[int] = []
    done = 0

    def undo(entity: regex.Match[str]) -> str:
        nonlocal done
        if len(plain := html.unescape(entity[0])) != 1:
            return str(entity[0])
        places.extend(range(done, entity.start() + 1))
        done = entity.end()
        return plain

    return _ENTITY.sub(undo, text), [*places, *range(done, len(text) + 1)]


def replacements(text: str) -> list[tuple[int, int, str]]:
    """Each entity and tag, with what a reader sees in its place."""
    entities = [(e.start(), e.end(), html.unescape(e[0])) for e in _ENTITY.finditer(text)]
    return entities + [
        (t.start(), t.end(), "\n" if t["block"] else "") for t in _TAG.finditer(text)
    ]


def readable(text: str) -> str:
    """For a quote."""
    if "<" not in text and "&" not in text:
        return text
    return _TAG.sub(lambda tag: " " if tag["block"] else "", unescaped(text)[0])


def blanked(text: str) -> str:
    """With spaces in place of its tags and entities."""
    for pattern in (_TAG, _ENTITY):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


def laid_out(text: str) -> tuple[str, list[int]]:
    """The text with spaces in place of its tags, and where its layout ends a sentence."""
    ends = []
    if "<" in text:
        ends = [tag.start() for tag in _TAG.finditer(text) if tag["block"]]
        text = _TAG.sub(lambda tag: " " * len(tag[0]), text)
    if "\n" in text or "\r" in text:
        ends += [end for paragraph in _PARAGRAPH.finditer(text) for end in _line_ends(paragraph)]
    return text, sorted(ends)


def _line_ends(paragraph: regex.Match[str]) -> Iterator[int]:
    """But for those where prose was only wrapped: the next word did not fit, or the line stops in
    the middle of a phrase."""
    lines = [*_LINE.finditer(paragraph.string, *paragraph.span())]
    width, is_cased = max(len(line[0]) for line in lines), paragraph[0].lstrip()[0].isupper()
    breaks = []
    for line, following in pairwise(lines):
        word = following[0].split(None, 1)[0]
        is_full = len(line[0]) + 1 + len(word) > 0.9 * width and width >= _NARROWEST
        is_unfinished = bool(_UNFINISHED.search(line[0][-20:]))
        if word[0].islower():
            is_wrapped = is_unfinished or (is_full and (is_cased or width >= _NARROWEST_UNCASED))
        else:
            is_wrapped = is_unfinished and is_full
        breaks.append((line.end(), is_full, is_wrapped))
    is_prose = any(is_wrapped for *_, is_wrapped in breaks)
    yield from (end for end, full, wrapped in breaks if not (wrapped or (full and is_prose)))
    yield paragraph.end()
