"""The script that MLflow runs to load an exported model."""

import importlib
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext

from sentitree.inference.predictor import Predictor


class ServedModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        for module in context.model_config["trusted"]:
            importlib.import_module(module)
        self._predictor = Predictor.load(context.artifacts["export"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        """`model_input` has one column of texts."""
        return self._predictor.predict(model_input.iloc[:, 0].tolist())


set_model(ServedModel())
