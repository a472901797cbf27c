"""Architectures: one module each, with a `build(size, class_count)` that ends in logits.

Its `EXPLAINED_LAYER` is the one for Grad-CAM, and the layers after that must form a plain chain.
"""

import importlib
import os
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import keras

# TensorFlow reads this when it is first imported, which is always after this package.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

NetworkName = Literal["cerevian", "focus", "scope", "sepse"]


def build_network(name: NetworkName, size: int, class_count: int) -> "keras.Model":
    """Build an untrained network. Keras is imported here, so reading a card stays quick."""
    return importlib.import_module(f"btc.networks.{name}").build(size, class_count)


def explained_layer(name: NetworkName) -> str:
    return str(importlib.import_module(f"btc.networks.{name}").EXPLAINED_LAYER)
