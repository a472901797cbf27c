"""A network's weights as a safetensors file, keyed by layer and weight name."""

from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load, save

if TYPE_CHECKING:
    import keras


def dump_weights(network: "keras.Model") -> bytes:
    """Kernels go in half precision. Vectors are tiny, and a variance can overflow it."""
    return save(
        {
            name: np.ascontiguousarray(w.numpy(), np.float16 if w.ndim > 1 else np.float32)
            for name, w in _named_weights(network).items()
        }
    )


def assign_weights(network: "keras.Model", data: bytes) -> None:
    arrays = load(data)
    for name, weight in _named_weights(network).items():
        weight.assign(arrays[name].astype(np.float32))


def _named_weights(network: "keras.Model") -> dict[str, "keras.Variable"]:
    named: dict[str, keras.Variable] = {}
    for layer in network.layers:
        names: list[object] = [weight.name for weight in layer.weights]
        if len(set(names)) < len(names):  # A library's backbone repeats them.
            names = list(range(len(names)))
        named |= {f"{layer.name}/{n}": w for n, w in zip(names, layer.weights, strict=True)}
    return named
