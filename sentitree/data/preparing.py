"""From a corpus's splits, its options and any starting model to the data that a task gets."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sentitree.data import seen
from sentitree.data.dataset import WeightedDataset
from sentitree.data.prepared import SPLIT_OF_STAGE, Learner, Part, Prepared, Training
from sentitree.data.splits import NAMES
from sentitree.data.teacher import Teacher, mean_soft_targets
from sentitree.data.unlabelled import read_unlabelled
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.models import AspectNetwork, Network
from sentitree.readers.table import counted

if TYPE_CHECKING:
    from sentitree.data.corpus import Corpus, Member

log = logging.getLogger(__name__)


def prepare(corpus: Corpus, learner: Learner, stage: str, seed: int) -> Prepared:
    """Changes neither the corpus nor the network. `seed` draws the mistyped copies."""
    network, members = learner.network, corpus.members
    main = next(index for index, member in enumerate(members) if member.corpus is corpus.main)
    parts = [_part(member, members, network) for member in members]
    _require(corpus, parts[main], stage)

    labels, known, training = network.labels, network.seen, None
    if stage == "fit" or not network.is_built:
        start = _starting_model(learner) if corpus.are_corrections or not network.is_built else None
        if not network.is_built and learner.learns_labels:
            labels = parts[main].splits.labels
        if corpus.are_corrections and network.is_built:
            parts[main] = replace(parts[main], splits=parts[main].splits.by_name(labels))
        elif len(labels) == 1:
            raise SentitreeError(f"{corpus.origin}: every row has the same label")
        trained = [(m, part) for m, part in zip(members, parts, strict=True) if m.weight]
        teachers = [Teacher(model, learner.device) for model in learner.teachers]
        dataset = _dataset(trained, labels, teachers)
        dataset = dataset.with_noise(corpus.noise, seed) if corpus.noise else dataset
        training = _training(dataset, start, trained, network)
        sources = [network, start, *(teacher.network for teacher in teachers)]
        known = seen.union(
            [source.seen for source in sources if source and _has_like_labels(source, network)]
            + [
                seen.of(p.splits, m.corpus.is_scored_whole)
                for m, p in trained
                if m.corpus.is_remembered
            ]
        )

    scored = ("dev", "test") if stage == "fit" else (SPLIT_OF_STAGE[stage],)
    parts = [_unseen(m.corpus, p, known, scored) for m, p in zip(members, parts, strict=True)]
    _require(corpus, parts[main], stage)
    return Prepared(learner, stage, tuple(parts), parts[main], labels, dict(known), training)


def _part(member: Member, everyone: Sequence[Member], network: Network) -> Part:
    """The member's splits, with the trees and labels that suit the network."""
    corpus = member.corpus
    splits = corpus.examples()
    if corpus.task == "binary":
        splits, before = splits.binary(), splits
        neutral = sum(len(before[name]) - len(splits[name]) for name in NAMES)
        log.info("Left out %s that are neutral or unlabelled", counted(neutral, "row"))
    if corpus.train_limit is not None:
        chosen = np.random.default_rng(0).permutation(len(splits.train)) < corpus.train_limit
        splits = replace(splits, train=list(compress(splits.train, chosen)))
    if corpus.unlabelled is not None:
        held_out = [tree for other in everyone for tree in other.corpus.held_out()]
        more = read_unlabelled(corpus.unlabelled, corpus.encoding, splits.tokenisation, held_out)
        splits = replace(splits, train=splits.train + more)

    shape, parser = None, corpus.parser or network.parser
    if corpus.shape != "gold":
        shape = corpus.shape
    elif not (splits.has_trees or network.builds_trees):
        shape = network.shape
    if shape is not None:
        splits = splits.mapped(partial(corpus.on_trees, shape=shape, parser=parser))
    elif corpus.root_only:
        splits = splits.mapped(lambda trees: [tree.with_root_label(tree.label) for tree in trees])
    splits = splits.aligned(network.labels) if network.labels else splits
    return Part(member.name, splits, shape, parser, corpus.balance, not corpus.are_corrections)


def _has_like_labels(source: Network, network: Network) -> bool:
    """To have learned a text's sentiment gives away none of its spans."""
    return isinstance(source, AspectNetwork) or not isinstance(network, AspectNetwork)


def _require(corpus: Corpus, part: Part, stage: str) -> None:
    if not part.splits[SPLIT_OF_STAGE[stage]]:
        raise SentitreeError(f"{corpus.origin}: has no {SPLIT_OF_STAGE[stage]} data")


def _starting_model(learner: Learner) -> Network | None:
    if learner.start_from is None:
        return None
    path, part = saved.named(learner.start_from), learner.start_part
    return saved.load_network(path, part if (path / f"{part}.json").exists() else "model")


def _dataset(
    trained: Sequence[tuple[Member, Part]], labels: tuple[str, ...], teachers: Sequence[Teacher]
) -> WeightedDataset:
    each = []
    for member, part in trained:
        own = WeightedDataset.of(part.splits, labels, member.corpus.balance).times(member.weight)
        each.append(own if member.is_taught else own.untaught())
    dataset = WeightedDataset.joined(each)
    if not teachers:
        return dataset
    return dataset.with_soft_targets(partial(mean_soft_targets, teachers, labels), len(labels))


def _training(
    dataset: WeightedDataset,
    start: Network | None,
    trained: Sequence[tuple[Member, Part]],
    network: Network,
) -> Training:
    shape, parser = network.shape, network.parser
    for member, _ in trained:
        if member.corpus.shape != "gold":
            shape = member.corpus.shape
        if member.corpus.parser is not None:
            parser = str(Path(member.corpus.parser).expanduser().resolve())
    # Corrections leave alone how a model combines sentences, as that would change all its answers.
    learned = [part for _, part in trained if part.is_held_out or not network.is_built]
    has_long_texts = any(tree.parts for part in learned for tree in part.splits.train)
    return Training(dataset, start, shape, parser, has_long_texts)


def _unseen(corpus: Corpus, part: Part, known: dict[str, str], scored: Sequence[str]) -> Part:
    """Corrections stay in their dev split, which shows whether they were learned."""
    for split in scored:
        if part.is_held_out or split != "dev":
            part = replace(part, splits=seen.without(part.splits, split, known, corpus.origin))
    return part
