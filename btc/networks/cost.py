"""How much arithmetic a network does."""

import math

import keras


def multiply_adds(network: keras.Model) -> int:
    return sum(map(layer_multiply_adds, network.layers))


def layer_multiply_adds(layer: keras.Layer) -> int:
    """Per scan, in convolutions and dense layers: each kernel is applied once per output cell."""
    return sum(
        math.prod(weight.shape) * math.prod(layer.output.shape[1:-1])
        for weight in layer.weights
        if weight.name.endswith("kernel")
    )
