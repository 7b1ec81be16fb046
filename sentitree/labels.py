"""What label names say about sentiment."""

import re
import unicodedata
from collections.abc import Sequence

FIVE_CLASSES = ("very negative", "negative", "neutral", "positive", "very positive")
THREE_CLASSES = ("negative", "neutral", "positive")
TWO_CLASSES = ("negative", "positive")
ASPECT_CLASSES, NO_ASPECT = ("none", *THREE_CLASSES), 0
MAX_CLASSES = 200

_ABBREVIATED = {"neg": "negative", "neu": "neutral", "neut": "neutral", "pos": "positive"}
_NAMED = {
    **dict(zip(FIVE_CLASSES, (-2, -1, 0, 1, 2), strict=True)),
    **dict.fromkeys(("bad", "rotten", "dislike"), -1),
    "mixed": 0,
    **dict.fromkeys(("good", "fresh", "like"), 1),
}
# These mean sentiment only as whole sets, listed from the most negative.
_SCALES = ("0 1", "-1 1", "-1 0 1", "0 1 2 3 4", "1 2 3 4 5", "- +", "- 0 +", "-- - 0 + ++")
_STEPS = {2: (-1, 1), 3: (-1, 0, 1), 5: (-2, -1, 0, 1, 2)}
_NUMBER = re.compile(r"[-+]?\d{1,9}([.,]\d+)?(e[-+]?\d\d?)?")
_MISSING = re.compile(r"n/?a|nan|null|\?|#n/a|#[a-z/0]+[!?]")  # from spreadsheets and pandas


def label_name(cell: str) -> str:
    """The same for every way to type a label, and empty where there is none."""
    name = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold().removesuffix(".")
    name = name.replace("−", "-").replace("–", "-")
    if _MISSING.fullmatch(name):
        return ""
    return f"{float(name.replace(',', '.')):.10g}" if is_number(name) else name


def is_number(name: str) -> bool:
    return bool(_NUMBER.fullmatch(name))


def spelled_out(label: str) -> str:
    """`pos` is `positive`, and `very_neg` is `very negative`. Other labels stay as they are."""
    words = re.split("[-_ ]", label.casefold())
    name = " ".join(_ABBREVIATED.get(word, word) for word in words)
    return name if name in FIVE_CLASSES else label.casefold()


def is_sentiment(label: str) -> bool:
    """Whether it can hardly be anything but the name of a class."""
    return spelled_out(label) in FIVE_CLASSES


def valences(labels: Sequence[str]) -> tuple[int, ...] | None:
    """Each label on a scale from -2 to 2, or None where the names are not about sentiment."""
    names = [spelled_out(label) for label in labels]
    if all(name in _NAMED for name in names):
        return tuple(_NAMED[name] for name in names)
    for scale in map(str.split, _SCALES):
        if sorted(names) == sorted(scale):
            return tuple(_STEPS[len(scale)][scale.index(name)] for name in names)
    return None


def whole_scale(labels: Sequence[str]) -> tuple[str, ...]:
    """With any classes added that a sample lacks: beside `positive` there must be `negative`."""
    by_valence = dict(zip(valences(labels) or (), labels, strict=False))
    if len(by_valence) < len(labels):
        return tuple(labels)
    steps = next(steps for steps in _STEPS.values() if set(by_valence) <= set(steps))
    return tuple(by_valence.get(step, FIVE_CLASSES[step + 2]) for step in steps)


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
