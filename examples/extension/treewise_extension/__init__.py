"""An encoder, a loss and a learner. Fields are settings, as in `--set gamma=1.0`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import NonNegativeFloat, PositiveFloat

from treewise.components import Encoder, Fitted, Learner, Lesson, Loss, Question

if TYPE_CHECKING:  # heavy imports wait until a method is called, so that planning stays quick
    import numpy as np
    from torch import Tensor, nn

    from treewise.nn.views import Views


class Parent(Encoder):
    name = "parent"
    title = "Parent"
    structure = "dependencies"

    def build(self, input_size: int, tag_count: int) -> nn.Module:
        from treewise_extension.parent import ReadsItsHead

        return ReadsItsHead(input_size)


class Focal(Loss):
    """Lin et al. (2017): decisions that are already right count for less."""

    name = "focal"
    title = "focal"

    gamma: NonNegativeFloat = 2.0
    """How much less; 0 is cross-entropy."""

    def __call__(self, log_likelihoods: Views, hinged: Tensor) -> Tensor:
        log_p = log_likelihoods.structured
        doubt = (1 - log_p.exp()).clamp(min=1e-6)  # at 0, a power below 1 has no derivative
        return -(doubt**self.gamma) * log_p


class NaiveBayes(Learner):
    name = "naive-bayes"
    title = "Naive Bayes"

    smoothing: PositiveFloat = 1.0
    """Added to each word's count in each class."""

    def fit(self, lesson: Lesson) -> Fitted:
        import numpy as np
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.naive_bayes import MultinomialNB

        counter, bayes = CountVectorizer(analyzer=words), MultinomialNB(alpha=self.smoothing)
        counts = counter.fit_transform(lesson.questions)
        bayes.partial_fit(counts, lesson.answers, classes=np.arange(len(lesson.labels)))
        return {
            "words": counter.get_feature_names_out().tolist(),
            "weights": bayes.feature_log_prob_.T,
            "priors": bayes.class_log_prior_,
        }

    def predict(self, fitted: Fitted, task: str, questions: Sequence[Question]) -> np.ndarray:
        from scipy.special import softmax
        from sklearn.feature_extraction.text import CountVectorizer

        counts = CountVectorizer(analyzer=words, vocabulary=fitted["words"]).transform(questions)
        return softmax(counts @ fitted["weights"] + fitted["priors"], axis=1)


def words(question: Question) -> list[str]:
    """Those of each text and of each span, kept apart by a number."""
    parts = [*question.texts, *(question.texts[0][start:end] for start, end in question.spans)]
    return [f"{n} {word}" for n, part in enumerate(parts) for word in part.lower().split()]
