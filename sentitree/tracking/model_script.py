"""The script that MLflow runs to load an exported model."""

import importlib
from typing import Any

import numpy as np
import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext

from sentitree.inference.frames import texts_of
from sentitree.inference.predictor import Predictor


class ServedModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        for module in context.model_config["trusted"]:
            importlib.import_module(module)
        self._predictor = Predictor.load(context.artifacts["export"])

    def predict(self, context: Any, model_input: Any, params: Any = None) -> Any:
        """`model_input` is a text, a list of them, or rows with a column of them."""
        if isinstance(model_input, dict):
            model_input = {name: np.atleast_1d(values) for name, values in model_input.items()}
        elif not isinstance(model_input, pd.DataFrame):
            model_input = np.atleast_1d(np.asarray(model_input, object)).tolist()
        return self._predictor.predict(texts_of(pd.DataFrame(model_input)))


set_model(ServedModel())
