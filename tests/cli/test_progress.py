import pytest

from treewise.api.progress import time_left


@pytest.mark.parametrize(
    ("elapsed", "done", "rest", "said"),
    [
        (0, 0, 600, "about 10 minutes left"),
        (300, 300, 300, "about 5 minutes left"),
        (600, 300, 300, "about 10 minutes left"),  # half as fast as forecast
        (0.1, 2, 3600, "about 58 minutes left"),  # a quick baseline sets no pace
        (50, 600, 0, "done"),
    ],
)
def test_the_pace_so_far_corrects_the_forecast(elapsed, done, rest, said):
    assert time_left(elapsed, done, rest) == said
