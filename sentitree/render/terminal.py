"""A scored tree as indented lines of text."""

from collections.abc import Iterator, Sequence

from sentitree.analysis.scored import ScoredTree
from sentitree.render.palette import Style, printable

_DEEPEST_INDENT = 120


def painted(text: str, style: Style, colour: bool) -> str:
    if not colour:
        return text
    ink, paper = (";".join(map(str, bytes.fromhex(c[1:]))) for c in (style.ink, style.colour))
    return f"\x1b[38;2;{ink};48;2;{paper}m{text}\x1b[0m"


def tree_lines(
    scored: ScoredTree, words: Sequence[str], styles: Sequence[Style], colour: bool
) -> Iterator[str]:
    children, guesses = scored.tree.children.tolist(), scored.guesses
    waiting = [(len(children) - 1, "", "")]
    while waiting:
        node, branch, indent = waiting.pop()
        style = styles[guesses[node]]
        badge = painted(f" {printable(style.label)} ", style, colour)
        line = f"{branch}{badge} {scored.probabilities[node].max():.0%}"
        if node < len(words):
            yield f"{line}  {printable(words[node])}"
            continue
        yield line
        left, right = children[node]
        indent = indent[-_DEEPEST_INDENT:]
        waiting += [(right, f"{indent} └─", f"{indent}   "), (left, f"{indent} ├─", f"{indent} │ ")]
