"""A scored tree as SVG: words along the bottom, and a marked circle for each node."""

from collections.abc import Sequence
from html import escape

from sentitree.analysis.scored import ScoredTree
from sentitree.render.palette import Style, printable

_RADIUS, _LEVEL_HEIGHT, _MARGIN, _FONT_SIZE = 11, 27, 8, 14
_LONGEST_WORD, _LONGEST_QUOTE = 30, 12


def _text(text: str) -> str:
    return escape(printable(text))


def _width(word: str) -> float:
    """A generous guess, as fonts differ. Emoji and East Asian letters are about square."""
    ems = sum(1.25 if ord(c) > 0x2E7F else 0.9 if c.isupper() or c in "mw" else 0.6 for c in word)
    return max(2 * _RADIUS, ems * _FONT_SIZE) + 7


def tree_svg(scored: ScoredTree, words: Sequence[str], styles: Sequence[Style]) -> str:
    """`words` are the tree's words as they should be shown. Hovering gives the probabilities."""
    tree = scored.tree
    shown = [w if len(w) <= _LONGEST_WORD else f"{w[: _LONGEST_WORD - 1]}…" for w in words]
    xs, right = [], float(_MARGIN)
    for word in shown:
        xs.append(right + _width(word) / 2)
        right += _width(word)
    levels = tree.levels.tolist()
    ys = [_MARGIN + _RADIUS + (levels[-1] - level) * _LEVEL_HEIGHT for level in levels]
    edges = []
    for node, (left, other) in enumerate(tree.children[len(words) :].tolist(), len(words)):
        xs.append((xs[left] + xs[other]) / 2)
        # Square corners: a slanted edge would run through the nodes of a lower subtree.
        edges.append(f"M{xs[left]:.0f} {ys[left]}V{ys[node]}H{xs[other]:.0f}V{ys[other]}")

    nodes = []
    for x, y, (start, end), probabilities, guess in zip(
        xs, ys, tree.spans.tolist(), scored.probabilities.tolist(), scored.guesses, strict=True
    ):
        quote = (
            shown[start:end]
            if end - start <= _LONGEST_QUOTE
            else ([*shown[start : start + 6], "…", *shown[end - 5 : end]])
        )
        lines = [" ".join(quote)]
        lines += [f"{s.label}: {p:.1%}" for s, p in zip(styles, probabilities, strict=True)]
        style, title = styles[guess], "\n".join(map(_text, lines))
        nodes.append(
            f'<g class="node"><title>{title}</title>'
            f'<circle cx="{x:.0f}" cy="{y}" r="{_RADIUS}" fill="{style.colour}" stroke="#555"/>'
            f'<text x="{x:.0f}" y="{y + 4}" font-size="12" font-weight="bold" fill="{style.ink}">'
            f"{style.mark}</text></g>"
        )
    baseline = ys[0] + _RADIUS + _FONT_SIZE + 4
    leaves = [
        f'<text class="word" x="{x:.0f}" y="{baseline}">{_text(word)}</text>'
        for x, word in zip(xs, shown, strict=False)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + _MARGIN:.0f}" '
        f'height="{baseline + _MARGIN}" font-family="sans-serif" font-size="{_FONT_SIZE}" '
        'text-anchor="middle"><rect width="100%" height="100%" fill="#fff"/>'
        f'<path d="{"".join(edges)}" fill="none" stroke="#888" stroke-width="1.3"/>'
        f"{''.join(nodes)}{''.join(leaves)}</svg>"
    )
