"""Rebuild the bundled weights, or train and score your own. See docs/training.md."""

import os

# Before TensorFlow loads. It turns these kernels on by itself only for Intel processors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
