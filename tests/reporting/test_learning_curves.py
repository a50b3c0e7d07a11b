"""How the learning curves of many systems are laid out, from made-up runs."""

import pytest
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.reporting.figures.curves import curves
from treewise.reporting.figures.subject import Subject


def legends(folder, variants):
    made = Experiment(folder, 20)
    made.dataset("own")
    for variant in variants:
        made.system("own", "htnn", "ce", 0.8, seeds=1, variant=variant)
    axes = curves(Subject(Study(made.selection()), "own")).figure.axes
    found = [[key.get_text() for key in loss.get_legend().get_texts()] for loss in axes[1::2]]
    assert [len(dev.lines) for dev in axes[::2]] == [*map(len, found)]
    assert sorted(title for row in found for title in row) == sorted(
        f"HTNN ({v})" for v in variants
    )
    return found


@pytest.mark.parametrize(
    ("families", "sizes"), [([1], [1]), ([6, 4], [10]), ([6, 5, 2], [8, 5]), ([13, 7], [10, 10])]
)
def test_a_row_has_at_most_ten_systems_and_keeps_a_variant_whole(tmp_path, families, sizes):
    variants = [f"v{v},lr={n}" for v, size in enumerate(families) for n in range(size)]
    assert [*map(len, legends(tmp_path, variants))] == sizes
