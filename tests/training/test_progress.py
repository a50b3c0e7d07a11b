import pytest

from treewise.components.neural import Neural
from treewise.training.progress import Progress


def follow(scores, **settings):
    settings, progress = Neural(**settings), Progress(lr=1.0)
    for score in scores:
        if not progress.finished(settings):
            progress.add(0.0, score, 0.0, settings)
    return progress


def test_htnn_halves_its_rate_after_three_stalled_epochs():
    progress = follow([5, 6, 4, 5, 6, 7, 1, 2], lr_decay=0.5, decay_patience=3)
    assert [row["lr"] for row in progress.curve] == [1, 1, 1, 1, 1, 0.5, 0.5, 0.5]


def test_cgcn_decays_from_its_epoch_whenever_dev_does_not_rise():
    progress = follow(
        [5, 4, 3, 4, 4, 5], lr_decay=0.9, decay_patience=1, decay_from=3, decay_against="previous"
    )
    assert [row["lr"] for row in progress.curve] == pytest.approx([1, 1, 1, 0.9, 0.9, 0.81])


def test_a_plateau_exhausts_patience():
    assert follow([1, 3, 3, 3, 9], patience=2).epoch == 4
