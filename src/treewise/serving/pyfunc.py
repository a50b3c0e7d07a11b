"""The loader that a stored model's `MLmodel` file names, for `mlflow.pyfunc.load_model`."""

from treewise.serving.predictor import Predictor, load


def _load_pyfunc(path: str) -> Predictor:
    """Stored models refer to this function by its module and name, so it can never move."""
    return load(path)
