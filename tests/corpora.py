"""Small corpora in each source's own layout, from the synthetic grammar."""

from pathlib import Path

from sentitree.data.synthetic import synthetic_sentences
from sentitree.trees import parse_trees


def treebank(folder="sst", sizes=(90, 21, 37)):
    lines = iter(synthetic_sentences(sum(sizes), seed=1))
    Path(folder).mkdir()
    for name, size in zip(("train", "dev", "test"), sizes, strict=True):
        Path(folder, f"{name}.txt").write_text("".join(f"{next(lines)}\n" for _ in range(size)))
    return folder


def labelled(count=160):
    """Sentences that are not neutral, each with whether it is positive."""
    trees = parse_trees(synthetic_sentences(count, seed=2))
    return [(" ".join(tree.words), tree.label > 2) for tree in trees if tree.label != 2]


def polarity_files(folder="mr"):
    Path(folder).mkdir()
    for side, suffix in enumerate(("neg", "pos")):
        lines = [text for text, positive in labelled() if positive == side][:38]
        text = "".join(f"{line} \n" for line in ["wow", "a café … isn’t it", *lines])
        Path(folder, f"rt-polarity.{suffix}").write_bytes(text.encode("cp1252"))
    return folder


def reviews(name="reviews.csv", labels=("negative", "positive")):
    rows = "".join(f"{text},{labels[positive]}\n" for text, positive in labelled())
    Path(name).write_text(f"text,label\n{rows}")
    return name
