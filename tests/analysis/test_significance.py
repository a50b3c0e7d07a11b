import numpy as np
import pytest

from treewise.analysis.significance import Estimate, holm


def test_holm_matches_a_worked_case():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_the_bounds_of_a_score_move_with_it():
    score = Estimate(99.0, error=1.0, freedom=np.inf, seeds=3, examples=100, limit=100, least=0)
    assert score.less(120).interval == pytest.approx((-22.96, -20), abs=0.01)
