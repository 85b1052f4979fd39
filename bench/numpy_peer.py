"""What people write instead of repdiff: the extremes of a - b, and the ratio of two norms."""

import sys
from pathlib import Path

import arrays
import numpy as np

for (_, a), (_, b) in zip(*(arrays.load(Path(path)) for path in sys.argv[1:]), strict=True):
    diff = a - b
    print(diff.min(), diff.max(), np.linalg.norm(diff) / np.linalg.norm(a + b))
