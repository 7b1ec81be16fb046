"""A predictor inside other programs: pandas, threads, other processes and `datasets`."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from runs import call

import sentitree
from sentitree.errors import SentitreeError

TEXTS = ["A wonderful, warm film.", "It never takes off.", "The soup was cold and bland."]


@pytest.fixture(scope="module")
def model():
    return sentitree.load()


def test_a_frame_keeps_its_index_and_its_missing_values(model):
    reviews = [TEXTS[0], None, TEXTS[1], float("nan"), pd.NA]
    frame = pd.DataFrame({"stars": range(5), "Review": reviews}, index=[*"edcaa"])
    scored = model.predict_frame(frame)
    assert scored.index.equals(frame.index)
    assert scored["predicted"].dropna().tolist() == [r["label"] for r in model.predict(TEXTS[:2])]
    assert scored.isna().all(axis=1).tolist() == [False, True, False, True, True]
    assert scored["score"].dtype == float
    for same in (model.predict_frame(frame, "Review"), model.predict_frame(frame["Review"])):
        pd.testing.assert_frame_equal(same, scored)
    assert model.predict_frame(frame[:0], "Review").columns.equals(scored.columns)


def test_a_frame_is_never_scored_on_the_wrong_thing(model):
    frame = pd.DataFrame({"a": TEXTS, "b": TEXTS[::-1]})
    for method in (model.predict, model.encode):
        with pytest.raises(TypeError, match="use predict_frame"):
            method(frame)
    with pytest.raises(SentitreeError, match="choose one of 'a', 'b' with column="):
        model.predict_frame(frame)
    with pytest.raises(SentitreeError, match="no single column 'c'"):
        model.predict_frame(frame, "c")


def test_a_named_column_is_the_text_whatever_it_holds(model):
    frame = pd.DataFrame({"product": "Best Buy Speaker", "text": ["👎", None, "10", TEXTS[0]]})
    expected = model.predict_frame(frame["text"])["polarity"].fillna("").tolist()
    alone = [model.predict_frame(frame[n : n + 1])["polarity"].fillna("").item() for n in range(4)]
    assert alone == expected
    assert expected[:2] == ["negative", ""]


def test_threads_and_a_pickled_copy_agree(model):
    texts = [f"{text} Take {number}." for number in range(20) for text in TEXTS]
    expected = [model.predict(text, aspects=True) for text in texts]
    copy = pickle.loads(pickle.dumps(sentitree.load()))
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda text: copy.predict(text, aspects=True), texts)) == expected


FORKED = {
    "pool": """
with multiprocessing.get_context("fork").Pool(2) as pool:
    labels = [result["label"] for result in pool.map(model.predict, texts, 20)]
""",
    "datasets": """
def label(rows):
    return {"label": [result["label"] for result in model.predict(rows["text"])]}
labels = datasets.Dataset.from_dict({"text": texts}).map(label, batched=True, num_proc=2)["label"]
""",
}
DILL_FAILS = pytest.mark.xfail(
    sys.version_info >= (3, 15), reason="`datasets.map` needs a dill for 3.15", strict=True
)


@pytest.mark.parametrize("workers", ["pool", pytest.param("datasets", marks=DILL_FAILS)])
def test_forked_workers_after_the_parent_has_used_its_threads(workers):
    Path("script.py").write_text(f"""
import multiprocessing, datasets, torch, sentitree
torch.set_num_threads(2)
model, texts = sentitree.load(), ["So good. " * 40, "So bad. " * 40] * 20
expected = [result["label"] for result in model.predict(texts)]
{FORKED[workers]}
assert list(labels) == expected
""")
    call("timeout", 120, sys.executable, "script.py")
