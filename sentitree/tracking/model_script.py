"""The script that MLflow runs to load an exported model."""

import importlib
from typing import Any

import numpy as np
import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext

from sentitree.inference.frames import texts_of
from sentitree.inference.predictor import Predictor


def _listed(values: Any) -> list[Any]:
    """MLflow hands JSON on as arrays, and some of them hold further arrays."""
    return [
        np.asarray(value, object).tolist() for value in np.atleast_1d(np.asarray(values, object))
    ]


def _as_frame(given: Any) -> pd.DataFrame:
    """From a text, a list of them, or rows with a column of them."""
    if isinstance(given, dict):
        return pd.DataFrame({name: _listed(values) for name, values in given.items()})
    return given if isinstance(given, pd.DataFrame) else pd.DataFrame(_listed(given))


class ServedModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        for module in context.model_config["trusted"]:
            importlib.import_module(module)
        self._predictor = Predictor.load(context.artifacts["export"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        """MLflow neither checks nor warns of this annotation, and passes on whatever was sent."""
        return self._predictor.predict(texts_of(_as_frame(model_input)))


set_model(ServedModel())
