import numpy as np
import pytest

from treewise.errors import TreewiseError
from treewise.features.states import StoredStates, write_states


def random_states(*lengths):
    rng = np.random.default_rng(0)
    return [rng.normal(size=(length, 3, 5)).astype(np.float16) for length in lengths]


@pytest.mark.parametrize("lengths", [(4, 0, 1, 7), (0,), ()])
def test_states_come_back_bit_for_bit(tmp_path, lengths):
    states = random_states(*lengths)
    write_states(tmp_path / "cache", iter(states))
    stored = StoredStates(tmp_path / "cache")
    assert len(stored) == len(lengths)
    assert (stored.layers, stored.size) == ((3, 5) if lengths else (0, 0))
    for found, written in zip(stored, states, strict=True):
        np.testing.assert_array_equal(found, written, strict=True)


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(ValueError, match="text 1"):
        write_states(tmp_path / "cache", [*random_states(2), np.zeros((2, 3, 4))])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["states.bin", "states.json"])
def test_a_truncated_cache_is_refused(tmp_path, name):
    write_states(tmp_path / "cache", random_states(4, 2))
    path = tmp_path / "cache" / name
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(TreewiseError, match=rf"{name}: the file is truncated"):
        StoredStates(tmp_path / "cache")
