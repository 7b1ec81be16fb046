"""The script that MLflow runs to load an exported model."""

import importlib
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext

from sentitree.errors import SentitreeError
from sentitree.inference.frames import texts_of
from sentitree.inference.predictor import Predictor
from sentitree.readers.table import listed


def _texts(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """MLflow has dropped every column that is not among the signature's `names`."""
    if (count := len(rows.columns)) != 1:
        found = f"several text columns ({listed([*rows.columns])})" if count else "no text column"
        raise SentitreeError(f"the rows have {found}; send one, named {listed(names, 50)}")
    cells = rows.iloc[:, 0]
    if len(cells) == 1 and isinstance(cells.iloc[0], list | np.ndarray):  # {"text": [...]}
        cells = pd.Series(np.atleast_1d(cells.iloc[0]), dtype=object)
    return texts_of(cells)


class ServedModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        for module in context.model_config["trusted"]:
            importlib.import_module(module)
        self._predictor = Predictor.load(context.artifacts["export"])
        self._names = context.model_config["columns"]

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        try:
            results = self._predictor.predict(_texts(model_input, self._names), params["aspects"])
        except SentitreeError as error:  # the server passes on the message of no other kind
            raise MlflowException.invalid_parameter_value(str(error)) from error
        if not params["phrases"]:
            for sentence in (sentence for result in results for sentence in result["sentences"]):
                del sentence["phrases"]
        return results


set_model(ServedModel())
