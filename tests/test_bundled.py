"""What the bundled model gets right, and its size."""

from pathlib import Path

import general
import pytest
import yaml

from sentitree.data.generated.lessons import lessons
from sentitree.inference.saved import BUNDLED

SUITE = yaml.safe_load(Path(general.__file__).with_name("behaviour.yaml").read_bytes())


@pytest.fixture(scope="module")
def behaviour():
    return general.behaviour(general.ours(None))


SHORT_OF_THE_GOAL = pytest.mark.xfail(strict=True, reason="as the model's card says")
# Complaints and praise that have no word of feeling.
INDIRECT = ("quantities", "flat failures", "wishes and requests", "good at first")
INDIRECT += ("question and answer", "nothing to improve", "comparisons")
SHORT = ("neutral facts", "quantities", "wishes and requests", "good at first")
SHORT += ("question and answer", "comparisons", "ratings in words")


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[SHORT_OF_THE_GOAL] * (kind in SHORT)) for kind in SUITE]
)
def test_the_behavioural_suite(behaviour, kind):
    assert behaviour[kind] >= (0.85 if kind in INDIRECT else 0.9)


@pytest.mark.parametrize("kind", SUITE)
def test_the_card_has_the_suites_figures(behaviour, kind):
    row = f"| {kind.capitalize()} | {100 * behaviour[kind]:.1f} |"
    assert row in (BUNDLED / "README.md").read_text("utf-8")


def test_the_behavioural_suite_is_not_among_the_lessons():
    texts = (text for kind in SUITE.values() for side in kind.values() for text in side)
    taught = {text.lower().rstrip(".!") for text in lessons(160_000, 0)}
    assert not [text for text in texts if text.lower().rstrip(".!") in taught]


def test_words_for_groups_of_people_change_few_answers():
    assert max(general.changes_by_group(general.ours(None)).values()) < 0.01


def test_the_bundle_is_small():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 25_000_000
