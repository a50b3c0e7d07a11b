import pytest
import torch


@pytest.fixture(autouse=True)
def gpu(request):
    if not request.config.getoption("gpu"):
        pytest.skip("needs a GPU; run `pytest --gpu tests/gpu`")
    assert torch.cuda.is_available(), "--gpu was given, and torch finds none"
    return torch.device("cuda")
