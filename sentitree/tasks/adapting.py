"""What a task does with its starting model before the first epoch, or in place of all epochs."""

import logging
import math
from dataclasses import dataclass
from itertools import compress

import numpy as np
import torch

from sentitree.data import Corpus, corrections
from sentitree.data.dataset import class_rates
from sentitree.data.prepared import Part, Prepared, Training
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.models import Network, TreeNetwork
from sentitree.tasks.correcting import correct
from sentitree.tasks.evaluation import Evaluation
from sentitree.tasks.refitting import refit
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tasks.transfer import copy_matching
from sentitree.trees import NO_LABEL

log = logging.getLogger(__name__)

# Each of the first epochs is expected to help, by these log odds. A large dev split outweighs that,
# and a small one does so only if an epoch did clear harm.
_TRUSTED_EPOCHS, _TRUST = 4, 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class Adapting(SentimentTask):
    """Corrections change the starting model itself, as little as they can.

    Args:
        refit: Begin with a new classifier on the starting model's frozen vectors, if that wins a
            cross-validation against its own. The result is a candidate on dev, like any epoch.
        fine_tune_from: With `refit`, and a starting model that knows the task, there are epochs
            only if the new classifier won, and the training split has this many labels.
    """

    refit: bool = False
    fine_tune_from: int = 0

    @property
    def is_corrected(self) -> bool:
        return self.provenance.get("before_training") == "corrected"

    def idle_options(self) -> dict[str, str]:
        idle = super().idle_options()
        if self.start_from is None:
            idle["model.refit"] = "there is no start_from"
        if self.start_from is None or not self.refit:
            idle["model.fine_tune_from"] = "it goes with --model.refit and --model.start_from"
        return idle

    def take_data(self, corpus: Corpus, stage: str, device: torch.device) -> Prepared:
        if self.network.is_built or not (self.start_from and corpus.are_corrections):
            return super().take_data(corpus, stage, device)
        # Only the model itself keeps all its answers, so it replaces the one that was configured.
        start = saved.load_network(saved.named(self.start_from))
        if not isinstance(start, TreeNetwork):
            raise SentitreeError(f"{self.start_from} is a parser, and has no labels to correct")
        self.network = start
        self.provenance |= {"before_training": "corrected", "needs_no_epochs": True}
        corpus.read_as(start)
        data = super().take_data(corpus, stage, device)
        self._correct(data)
        return data

    def _correct(self, data: Prepared) -> None:
        assert data.training is not None
        log.info("Changing only what the corrections need, with no epochs and no teacher")
        trees = data.training.dataset.trees
        is_bare = np.array([(tree.labels == NO_LABEL).all() for tree in trees])
        given = list(compress(trees, is_bare))
        others = given or corrections.made_up_texts(self.network)
        changed = correct(self.network, list(compress(trees, ~is_bare)), others)
        kind = f"{corrections.NAME}/{'given' if given else 'made_up'}"
        metrics = {f"{kind}_texts": len(others), f"{kind}_texts_changed": changed}
        self.provenance["metrics"] = metrics

    def copy_from(self, start: Network, training: Training) -> bool:
        copied = copy_matching(start, self.network)
        if not (self.refit and copied != "words" and isinstance(start, TreeNetwork)):
            return copied == "all"
        outcome = refit(self.network, start, training.dataset, is_inherited=copied == "all")
        self.provenance["before_training"] = "classifier" if outcome.is_changed else "start"
        if outcome.knew_the_task and (
            outcome.labels < self.fine_tune_from or not outcome.is_changed
        ):
            self.provenance["needs_no_epochs"] = True
            few = f"{outcome.labels} training labels are fewer than --model.fine_tune_from"
            none = "no new classifier beat the starting model in cross-validation"
            log.info("Not fine-tuning, as %s", few if outcome.is_changed else none)
        return outcome.knew_the_task

    def on_fit_start(self) -> None:
        super().on_fit_start()
        if "before_training" in self.provenance:
            self.trainer.num_sanity_val_steps = math.inf  # which makes it a candidate
        if self.provenance.get("needs_no_epochs"):
            self.trainer.should_stop = True

    def dev_score(self, evaluation: Evaluation, part: Part | None) -> float | None:
        if part is None or "before_training" not in self.provenance:
            return super().dev_score(evaluation, part)
        early = max(0, _TRUSTED_EPOCHS - self.epochs_begun) if self.is_choosing else 0
        return evaluation.likelihood(class_rates(part.splits, part.balance), early * _TRUST)

    @property
    def nodes_to_compile(self) -> int:
        """Adapting has few epochs in which to make up for compiling."""
        return super().nodes_to_compile * (3 if "before_training" in self.provenance else 1)
