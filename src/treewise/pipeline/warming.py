"""The warm process imports this, and so does once what each of its forks would do alike."""

import atexit
import gc
import os
from importlib import import_module

from treewise import tracking
from treewise.pipeline.forked import PRELOAD

_ALWAYS = (
    "treewise.pipeline.training",
    "torch._dynamo",  # torch imports it at an optimiser's first step
    "pyarrow.parquet",
)
_NVML_CHECK = "PYTORCH_NVML_BASED_CUDA_CHECK"

gc.disable()
# A library may look for GPUs as it is imported. If it asked CUDA, no fork could use one.
os.environ[_NVML_CHECK] = "1"
for library in (*_ALWAYS, *os.environ.get(PRELOAD, "").split()):
    import_module(library)
if "mlflow" in os.environ.get(PRELOAD, ""):
    tracking.warm_up()
del os.environ[_NVML_CHECK]
gc.freeze()  # or a fork's first search for cycles would copy every page
gc.enable()
# This process has nothing to save, and would take seconds to dismantle its modules.
atexit.register(os._exit, 0)
