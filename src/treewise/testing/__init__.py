"""The tests that every encoder must pass, for use with pytest in any package."""

import pytest

pytest.register_assert_rewrite("treewise.testing.encoders")

from treewise.testing.encoders import EncoderTests  # noqa: E402

__all__ = ["EncoderTests"]
