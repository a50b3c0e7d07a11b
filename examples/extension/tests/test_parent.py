import pytest
from treewise_extension import Parent

from treewise.testing import EncoderTests


class TestParent(EncoderTests):
    @pytest.fixture
    def encoder(self):
        return Parent
