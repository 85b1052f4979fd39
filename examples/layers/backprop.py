"""One step of back-propagation through 24 layers, in float32. Saves each layer's gradient."""

import sys

import numpy as np

LAYERS, WIDTH, BATCH = 24, 128, 64

random = np.random.RandomState(0)
weights = [random.uniform(-0.3, 0.3, (WIDTH, WIDTH)).astype("f4") for _ in range(LAYERS)]
inputs, targets = random.uniform(-1, 1, (2, BATCH, WIDTH)).astype("f4")

# Softsign rounds the same on every machine, so that only the matrix products can differ.
activations, slopes = [inputs], []
for weight in weights:
    sums = activations[-1] @ weight
    activations.append(sums / (1 + abs(sums)))
    slopes.append(1 / (1 + abs(sums)) ** 2)

gradients = {}
error = (activations[-1] - targets) / BATCH
for layer in reversed(range(LAYERS)):
    error = error * slopes[layer]
    gradients[f"layer{layer + 1}"] = activations[layer].T @ error
    error = error @ weights[layer].T

np.savez(sys.argv[1], **gradients)
