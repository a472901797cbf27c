"""How much arithmetic a network does."""

import math
from typing import Any

import keras

from btc.networks.library import Backbone


def multiply_adds(network: keras.Model) -> int:
    return sum(map(layer_multiply_adds, network.layers))


def layer_multiply_adds(layer: keras.Layer) -> int:
    """Per scan, in convolutions and dense layers: each kernel is applied once per output cell."""
    if isinstance(layer, Backbone):
        return _traced_multiply_adds(layer)
    return sum(
        math.prod(weight.shape) * math.prod(layer.output.shape[1:-1])
        for weight in layer.weights
        if weight.name.endswith("kernel")
    )


def _traced_multiply_adds(backbone: Backbone) -> int:
    """A library's layers hide their parts, so count the operations that they run."""
    import tensorflow as tf

    image = tf.TensorSpec((1, *backbone.input.shape[1:]))
    graph = tf.function(lambda x: backbone(x)).get_concrete_function(image).graph
    return sum(map(_operation_multiply_adds, graph.get_operations()))


def _operation_multiply_adds(operation: Any) -> int:
    kind, inputs = operation.type, operation.inputs
    if kind in ("Conv2D", "DepthwiseConv2dNative"):
        return int(math.prod(inputs[1].shape) * math.prod(operation.outputs[0].shape[:-1]))
    if kind in ("MatMul", "BatchMatMulV2"):
        return int(math.prod(inputs[0].shape) * operation.outputs[0].shape[-1])
    if kind == "Einsum":
        letters = operation.get_attr("equation").decode().partition("->")[0].split(",")
        sides = {k: n for ks, x in zip(letters, inputs, strict=True) for k, n in zip(ks, x.shape)}  # noqa: B905
        return int(math.prod(sides.values()))
    return 0
