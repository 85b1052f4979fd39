"""For .pt files: `save A B` writes each from the safetensors beside it, and `A B` compares them."""

import sys
from pathlib import Path

import arrays
import torch

if sys.argv[1] == "save":
    for path in map(Path, sys.argv[2:]):
        held = arrays.load(path.with_suffix(".safetensors"))
        torch.save({name: torch.tensor(values) for name, values in held}, path)
else:
    sides = (torch.load(name, mmap=True).values() for name in sys.argv[1:])
    for a, b in zip(*sides, strict=True):
        diff = a - b
        print(*diff.aminmax(), diff.norm() / (a + b).norm())
