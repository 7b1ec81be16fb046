"""LightningModules: a loss and an optimiser around a network."""

from sentitree.tasks.adagrad import RowAdagrad
from sentitree.tasks.aspects import AspectTagger
from sentitree.tasks.autoencoder import Autoencoder
from sentitree.tasks.classifier import TreeClassifier
from sentitree.tasks.parser import Parser
from sentitree.tasks.task import Task

__all__ = ["AspectTagger", "Autoencoder", "Parser", "RowAdagrad", "Task", "TreeClassifier"]
