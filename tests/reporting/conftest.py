from importlib.util import find_spec

import pytest
from support.browser import chromium, programs


@pytest.fixture(scope="module")
def browser(require):
    require(all(programs()) and find_spec("selenium"), "needs chromium, its driver and selenium")
    with chromium() as opened:
        yield opened
