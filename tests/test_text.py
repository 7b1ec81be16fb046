import gzip
import textwrap
from pathlib import Path

import pytest
import torch
from forests import LABELS
from hypothesis import given
from hypothesis import strategies as st

from sentitree.errors import SentitreeError
from sentitree.models import OffsetTable, TreeNetwork, VecAvgCell, WordTable
from sentitree.text.tokeniser import MAX_SENTENCE_WORDS, Tokeniser
from sentitree.text.vectors import read_vectors
from sentitree.trees import shaped_trees

PENN = Tokeniser()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I can't, won’t and CANNOT.", "I ca n't , wo n't and CAN NOT ."),
        ('It\'s "good" (mostly), “fine”', "It 's `` good '' -LRB- mostly -RRB- , `` fine ''"),
        ("Mr. O'Neil's well-made U.S. film", "Mr. O'Neil 's well-made U.S. film"),
        ("the kids' '70s and/or 1,000 $3.50…", "the kids ' '70s and\\/or 1,000 $ 3.50 ..."),
        ("dull—really?! :-) :( 👍🏽", "dull -- really ?! :-) :( 👍🏽"),
        ("see https://a.example/b?c=1.", "see https:\\/\\/a.example\\/b?c=1 ."),
        ("<script>x</script>", "<script> x <\\/script>"),
        ("it does n't -LRB- yet -RRB- , '' he said", "it does n't -LRB- yet -RRB- , '' he said"),
    ],
)
def test_penn_tokens(text, tokens):
    assert PENN.tokens(text).words == tokens.split(" ")


def test_mr_tokens():
    assert Tokeniser("mr").tokens("It can’t (“really”).").words == [
        "It",
        "can't",
        "(",
        '"',
        "really",
        '"',
        ")",
        ".",
    ]


def test_sentences():
    text = 'Mr. Lee is café fun. :) It drags! "Why?" Nobody knows'
    found = [text[offsets[0][0] : offsets[-1][1]] for _, offsets in PENN.sentences(text)]
    assert found == ["Mr. Lee is café fun. :)", "It drags!", '"Why?"', "Nobody knows"]


PROSE = (
    "The kettle that I bought in Leeds from Acme last March has not been very good, although "
    "the lid fits and I do like its colour. Acme never wrote back."
)


def sentences_of(text, tokeniser=PENN):
    return [text[offsets[0][0] : offsets[-1][1]] for _, offsets in tokeniser.sentences(text)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "<br>", "<BR /><br/>", "</li>\n<li class='a'>"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Great phone", "Terrible battery", "Lovely screen"],
        ["the screen is really lovely", "the battery is terrible"],
        ["- Great phone", "- Terrible battery :("],
        ["The phone is great and it looks really lovely in blue", "Battery is terrible"],
    ],
)
def test_a_break_ends_a_sentence(lines, end):
    assert sentences_of(end.join(lines)) == lines


@pytest.mark.parametrize("width", [25, 40, 60, 72, 80, 100])
def test_wrapped_prose_reads_as_if_it_were_on_one_line(width):
    assert PENN.words(textwrap.fill(PROSE, width)) == PENN.words(PROSE)


def test_tags_are_no_words_and_offsets_point_into_the_text_as_given():
    text = '<p>Would <b>not</b> buy&nbsp;<a href="x.html">again</a> <sigh> <3</p><br>'
    ((words, offsets),) = Tokeniser("typed").sentences(text)
    assert words == ["Would", "not", "buy", "again", "<sigh>", "<3", "."]
    assert [text[a:b] for a, b in offsets] == [*words[:-1], ""]
    assert PENN.sentences("<br> <p></p>") == []


@given(st.text(st.one_of(st.sampled_from("an't .!\"(’\n:-"), st.characters()), max_size=60))
def test_offsets_cover_all_but_white_space(text):
    pieces = [text[a:b] for _, offsets in PENN.sentences(text) for a, b in offsets]
    assert all(pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_a_line_without_punctuation_is_cut_evenly():
    lengths = [len(words) for words, _ in PENN.sentences("word " * 5001)]
    assert sum(lengths) == 5001
    assert MAX_SENTENCE_WORDS - 2 <= min(lengths) <= max(lengths) <= MAX_SENTENCE_WORDS


@pytest.mark.parametrize("unit", ["a", "a.", '". ', "(!?", "🇦", "<a ", "a\n", " \n", "a b=c "])
def test_a_very_long_line_loses_nothing(unit):
    text = unit * 60_000
    pieces = [text[a:b] for _, offsets in PENN.sentences(text) for a, b in offsets]
    assert "".join(pieces) == "".join(text.split())


def test_sentences_are_found_all_along_a_long_text():
    assert {len(words) for words, _ in PENN.sentences("Mr. Lee likes it. " * 2000)} == {5}


VECTORS = "good 0.5 1\nNew York 2 3\nBad -1 1e-1 \nroute 66 4 5\n"


@pytest.mark.parametrize("header", ["", "4 2\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_vector_files(header, pack):
    Path("v").write_bytes(pack((header + VECTORS).replace("\n", "\r\n").encode()))
    vectors = read_vectors("v")
    assert vectors.words == ["good", "New York", "Bad", "route 66"]
    torch.testing.assert_close(vectors.values, torch.tensor([[0.5, 1], [2, 3], [-1, 0.1], [4, 5]]))


@pytest.mark.parametrize("line", ["short 1", "word 1 x", "word nan 1", "long 0.1 0.2 0.3"])
def test_a_bad_vector_is_located(line):
    Path("v").write_text(f"{VECTORS}{line}\n")
    with pytest.raises(SentitreeError, match="v:5: "):
        read_vectors("v")


@pytest.mark.parametrize("table", [WordTable, OffsetTable])
def test_a_word_that_training_never_saw_keeps_its_vector(table):
    Path("v").write_text(VECTORS)
    network = TreeNetwork(VecAvgCell(2), table(vectors="v"))
    network.initialise([["good", "good", "good", "film"]], LABELS)
    assert network.leaves.coverage == {"words": 0.5, "tokens": 0.75}
    network.leaves.table.data += 1
    states = network.leaf_states(network.collate(shaped_trees([["BAD", "good"]], "left")))
    torch.testing.assert_close(states, torch.tensor([[-1, 0.1], [1.5, 2]]), atol=0.05, rtol=0)
    assert states[0].tolist() == pytest.approx([-1, 0.1])
