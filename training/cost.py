"""How much arithmetic a network does."""

import math

import keras


def multiply_adds(network: keras.Model) -> int:
    """Per scan, in convolutions and dense layers: each kernel is applied once per output cell."""
    return sum(
        math.prod(weight.shape) * math.prod(layer.output.shape[1:-1])
        for layer in network.layers
        for weight in layer.weights
        if weight.name.endswith("kernel")
    )
