"""A scored tree as SVG, with a marked circle for each node. `tree.css` goes with it."""

from collections.abc import Collection, Sequence
from html import escape

from sentitree.analysis.scored import ScoredTree
from sentitree.render.layout import places, shortened
from sentitree.render.palette import Style, printable

_LONGEST_QUOTE = 12
_MARKED = ' fill="#b00020" font-weight="bold" text-decoration="underline"'


def _text(text: str) -> str:
    return escape(printable(text))


def tree_svg(
    scored: ScoredTree,
    words: Sequence[str],
    styles: Sequence[Style],
    marked: int | None = None,
    ringed: Collection[int] = (),
) -> str:
    """Hovering over a node gives its probabilities.

    Args:
        words: The tree's words as they should be shown.
        marked: The position of a word to highlight.
        ringed: The nodes to highlight.
    """
    *nodes, (width, height, side_width, side_height) = places([scored.tree], [words]).tolist()
    shown, upright, sideways = [*map(shortened, words)], [], []
    for parent, children in enumerate(scored.tree.children[len(words) :].tolist(), len(words)):
        # Square corners: a slanted edge would run through the nodes of a lower subtree.
        for x, y, side_x, side_y in (nodes[child] for child in children):
            upright.append(f"M{x} {y}V{nodes[parent][1]}H{nodes[parent][0]}")
            sideways.append(f"M{side_x} {side_y}H{nodes[parent][2]}V{nodes[parent][3]}")
    at = [
        f'transform="translate({side_x} {side_y})" style="--upright:translate({x}px,{y}px)"'
        for x, y, side_x, side_y in nodes
    ]
    circles = (
        f'<g class="node{" ringed" * (node in ringed)}" {at[node]}>'
        f"<title>{_title(scored, node, shown, styles)}</title>"
        f'<circle r="11" fill="{style.colour}"/>'
        f'<text y="4" fill="{style.ink}">{style.mark}</text></g>'
        for node, style in enumerate(styles[guess] for guess in scored.guesses)
    )
    leaves = (
        f'<text class="word" {at[i]}{_MARKED * (i == marked)}>{_text(word)}</text>'
        for i, word in enumerate(shown)
    )
    return (
        f'<svg width="{side_width}" height="{side_height}" data-hundreds="{-(-width // 100)}" '
        f'style="--width:{width}px;--height:{height}px">'
        f'<path class="upright" d="{"".join(upright)}"/>'
        f'<path class="sideways" d="{"".join(sideways)}"/>{"".join([*circles, *leaves])}</svg>'
    )


def _title(scored: ScoredTree, node: int, words: list[str], styles: Sequence[Style]) -> str:
    start, end = scored.tree.spans[node].tolist()
    is_short = end - start <= _LONGEST_QUOTE
    quote = (
        words[start:end] if is_short else [*words[start : start + 6], "…", *words[end - 5 : end]]
    )
    shares = zip(styles, scored.probabilities[node].tolist(), strict=True)
    return "\n".join(map(_text, [" ".join(quote), *(f"{s.label}: {p:.1%}" for s, p in shares)]))
