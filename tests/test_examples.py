"""The `>>>` examples in the docstrings of the public names, which the API reference shows."""

import doctest
import inspect

import pytest

import sentitree
from sentitree import callbacks, data, engine, experiments, models, tasks, trees
from sentitree.inference.predictor import Predictor

PUBLIC = {
    "sentitree.load": sentitree.load,
    "Predictor": Predictor,
    **{
        f"{package.__name__}.{name}": value
        for package in (callbacks, data, engine, experiments, models, tasks, trees)
        for name in package.__all__
        if inspect.isclass(value := getattr(package, name)) or inspect.isfunction(value)
    },
}
NEED_AN_EXAMPLE = (models.Cell, tasks.Task)  # with their subclasses


def examples_of(name):
    """Those of its methods too. Each starts with no names, so it must import what it uses."""
    found = doctest.DocTestFinder().find(PUBLIC[name], name, globs={})
    return [test for test in found if test.examples]


@pytest.mark.parametrize("name", [*filter(examples_of, PUBLIC)])
def test_the_examples_print_what_they_show(store, name):
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), []
    results = [runner.run(test, out=report.append) for test in examples_of(name)]
    assert not any(result.failed for result in results), "".join(report)


def test_every_cell_and_task_has_an_example_of_its_own():
    classes = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}
    needing = {name: cls for name, cls in classes.items() if issubclass(cls, NEED_AN_EXAMPLE)}
    assert "sentitree.models.RN3Cell" in needing
    assert [name for name, cls in needing.items() if ">>>" not in (cls.__doc__ or "")] == []
