"""A scored tree as SVG, with a marked circle for each node. Its words run along the bottom or,
where that would be too wide, down the left."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate

from sentitree.analysis.scored import ScoredTree
from sentitree.render.palette import Style, printable

WINDOW_WIDTH = 1200  # what a page has of 1280 px

_RADIUS, _LEVEL_HEIGHT, _LINE_HEIGHT, _MARGIN, _FONT_SIZE = 11, 27, 25, 8, 14
_LONGEST_WORD, _LONGEST_QUOTE = 30, 12


def _text(text: str) -> str:
    return escape(printable(text))


def _width(word: str) -> float:
    """A generous guess, as fonts differ. Emoji and East Asian letters are about square."""
    ems = sum(1.25 if ord(c) > 0x2E7F else 0.9 if c.isupper() or c in "mw" else 0.6 for c in word)
    return max(2 * _RADIUS, ems * _FONT_SIZE) + 7


def tree_svg(
    scored: ScoredTree,
    words: Sequence[str],
    styles: Sequence[Style],
    room: int = WINDOW_WIDTH,
    marked: int | None = None,
) -> str:
    """Hovering over a node gives its probabilities.

    Args:
        words: The tree's words as they should be shown.
        room: The width to stay within.
        marked: The position of a word to highlight.
    """
    tree = scored.tree
    shown = [w if len(w) <= _LONGEST_WORD else f"{w[: _LONGEST_WORD - 1]}…" for w in words]
    widths = [_width(word) for word in shown]
    is_upright = sum(widths) + 2 * _MARGIN <= room
    slots = widths if is_upright else [_LINE_HEIGHT] * len(words)
    along = [_MARGIN + end - slot / 2 for end, slot in zip(accumulate(slots), slots, strict=True)]
    merges = tree.children[len(words) :].tolist()
    for left, right in merges:
        along.append((along[left] + along[right]) / 2)
    rises, length = (tree.levels - 1).tolist(), sum(slots) + 2 * _MARGIN

    if is_upright:
        xs, ys = along, [_MARGIN + _RADIUS + (rises[-1] - rise) * _LEVEL_HEIGHT for rise in rises]
        baseline = ys[0] + _RADIUS + _FONT_SIZE + 4
        places = [(x, baseline) for x in along]
        width, height, anchor = length, baseline + _MARGIN, "middle"
    else:
        first = max(widths) + _MARGIN + _RADIUS
        step = min(_LEVEL_HEIGHT, (room - first - _RADIUS - _MARGIN) / max(1, rises[-1]))
        xs, ys = [first + rise * step for rise in rises], along
        places = [(first - _RADIUS - 6, y + 5) for y in along]
        width, height, anchor = xs[-1] + _RADIUS + _MARGIN, length, "end"

    edges = []
    for node, (left, right) in enumerate(merges, len(words)):
        # Square corners: a slanted edge would run through the nodes of a lower subtree.
        turns = f"V{ys[node]:.0f}H{xs[right]:.0f}V{ys[right]:.0f}"
        if not is_upright:
            turns = f"H{xs[node]:.0f}V{ys[right]:.0f}H{xs[right]:.0f}"
        edges.append(f"M{xs[left]:.0f} {ys[left]:.0f}{turns}")
    looks = {marked: ' fill="#b00020" font-weight="bold" text-decoration="underline"'}
    leaves = [
        f'<text class="word" x="{x:.0f}" y="{y:.0f}"{looks.get(i, "")}>{_text(word)}</text>'
        for i, ((x, y), word) in enumerate(zip(places, shown, strict=False))
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="sans-serif" font-size="{_FONT_SIZE}" '
        'text-anchor="middle"><rect width="100%" height="100%" fill="#fff"/>'
        f'<path d="{"".join(edges)}" fill="none" stroke="#888" stroke-width="1.3"/>'
        f"{_nodes(scored, shown, styles, xs, ys)}"
        f'<g text-anchor="{anchor}">{"".join(leaves)}</g></svg>'
    )


def _nodes(
    scored: ScoredTree,
    words: list[str],
    styles: Sequence[Style],
    xs: Sequence[float],
    ys: Sequence[float],
) -> str:
    nodes, spans = [], scored.tree.spans.tolist()
    for x, y, (start, end), probabilities, guess in zip(
        xs, ys, spans, scored.probabilities.tolist(), scored.guesses, strict=True
    ):
        quote = (
            words[start:end]
            if end - start <= _LONGEST_QUOTE
            else ([*words[start : start + 6], "…", *words[end - 5 : end]])
        )
        lines = [" ".join(quote)]
        lines += [f"{s.label}: {p:.1%}" for s, p in zip(styles, probabilities, strict=True)]
        style, title = styles[guess], "\n".join(map(_text, lines))
        nodes.append(
            f'<g class="node"><title>{title}</title>'
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{_RADIUS}" fill="{style.colour}" stroke="#555"/>'
            f'<text x="{x:.0f}" y="{y + 4:.0f}" font-size="12" font-weight="bold" '
            f'fill="{style.ink}">{style.mark}</text></g>'
        )
    return "".join(nodes)
