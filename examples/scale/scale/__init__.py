"""Multiplies a tensor by a number, with a CUDA kernel of its own."""

from pathlib import Path

import torch

torch.ops.load_library(str(next(Path(__file__).parent.glob("_operators*.so"))))
scale = torch.ops.scale_example.scale
