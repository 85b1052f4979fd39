"""What people write instead of repdiff: the extremes of a - b, and the ratio of two norms."""

import sys

import numpy as np

a, b = (np.memmap(path, np.float32, "r") for path in sys.argv[1:])
diff = a - b
print(diff.min(), diff.max(), np.linalg.norm(diff) / np.linalg.norm(a + b))
