"""The parts that a run is made of. docs/extending.md shows how to add one.

A component is a small pydantic model: its fields are its settings, and its methods its code. They
import torch or scikit-learn only when called, so that planning a study stays quick.
"""

from treewise.components.kinds import Encoder, Learner, Loss, TreeSource, WordEncoder
from treewise.components.lessons import Fitted, Lesson, Question

__all__ = [
    "Encoder",
    "Fitted",
    "Learner",
    "Lesson",
    "Loss",
    "Question",
    "TreeSource",
    "WordEncoder",
]
