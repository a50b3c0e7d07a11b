"""The model of the quick test. Its code is in `treewise.kernel`."""

from treewise.components.kinds import Model
from treewise.config.run import KERNEL


class Kernel(Model):
    """A stack of kernel ridge regressions, which is fitted with and without a parser in one run."""

    name = KERNEL
    title = "Kernel"
    structure = "dependencies"
    revision = 2
