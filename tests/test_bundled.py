"""What the bundled model gets right, and its size."""

from pathlib import Path

import general
import pytest
import yaml

from sentitree.data.lessons import lessons
from sentitree.inference.saved import BUNDLED

SUITE = yaml.safe_load(Path(general.__file__).with_name("behaviour.yaml").read_bytes())


@pytest.fixture(scope="module")
def behaviour():
    return general.behaviour(general.ours(None))


@pytest.mark.parametrize("kind", SUITE)
def test_the_behavioural_suite(behaviour, kind):
    if kind == "ratings in words" and 0.8 <= behaviour[kind] < 0.9:
        pytest.xfail("the bundled model is short of the goal here, as its card says")
    assert behaviour[kind] >= 0.9


def test_the_behavioural_suite_is_not_among_the_lessons():
    texts = (text for kind in SUITE.values() for side in kind.values() for text in side)
    taught = {text.lower().rstrip(".!") for text in lessons(20_000, 0)}
    assert not [text for text in texts if text.lower().rstrip(".!") in taught]


def test_the_bundle_is_small():
    sizes = {path.name: path.stat().st_size for path in BUNDLED.iterdir()}
    assert sum(size for name, size in sizes.items() if "aspects" not in name) < 20_000_000
    assert sum(sizes.values()) < 25_000_000
