"""What label names say about sentiment."""

from collections.abc import Sequence

FIVE_CLASSES = ("very negative", "negative", "neutral", "positive", "very positive")
TWO_CLASSES = ("negative", "positive")

_NAMED = {
    **dict(zip(FIVE_CLASSES, (-2, -1, 0, 1, 2), strict=True)),
    **dict.fromkeys(("neg", "bad", "rotten", "dislike"), -1),
    **dict.fromkeys(("neu", "mixed"), 0),
    **dict.fromkeys(("pos", "good", "fresh", "like"), 1),
}
_NUMBERED = {
    ("0", "1"): (-1, 1),
    ("-1", "1"): (-1, 1),
    ("-1", "0", "1"): (-1, 0, 1),
    ("0", "1", "2", "3", "4"): (-2, -1, 0, 1, 2),
    ("1", "2", "3", "4", "5"): (-2, -1, 0, 1, 2),
}


def valences(labels: Sequence[str]) -> tuple[int, ...] | None:
    """Each label on a scale from -2 to 2, or None where the names are not about sentiment."""
    names = tuple(label.casefold().replace("_", " ") for label in labels)
    if all(name in _NAMED for name in names):
        return tuple(_NAMED[name] for name in names)
    return _NUMBERED.get(names)


def polarities(labels: Sequence[str]) -> tuple[int, ...] | None:
    """Each label as -1, 0 or 1, or None where the names are not about sentiment."""
    scale = valences(labels)
    return scale and tuple((valence > 0) - (valence < 0) for valence in scale)


def correspondence(predicted: Sequence[str], gold: Sequence[str]) -> list[list[bool]] | None:
    """Which gold label each of a model's labels counts towards: `[predicted, gold]`.

    Five classes fold into two or three by polarity. None means that the two sets do not compare.
    """
    scale, gold_scale = valences(predicted), valences(gold)
    signs, gold_signs = polarities(predicted), polarities(gold)
    if scale and gold_scale and signs and gold_signs:
        if len(set(gold_signs)) == len(gold) > 1 and set(gold_signs) <= set(signs):
            return [[sign == other for other in gold_signs] for sign in signs]
        if set(gold_scale) == set(scale):
            return [[valence == other for other in gold_scale] for valence in scale]
    return None
