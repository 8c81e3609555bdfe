import pytest
import torch
from scale import scale


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_value_is_scaled(device):
    values = torch.arange(1000.0, device=device)
    assert scale(values, 3.0).tolist() == [3.0 * index for index in range(1000)]
