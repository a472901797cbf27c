"""Rough imitations of other MRI sequences, since nearly all outlined tumors are on contrast T1."""

from dataclasses import replace

import numpy as np

from training.augmentation.fields import blend, brain_level, head_depth, soften
from training.examples import Example
from training.labels import UNTYPED

# Brightness on T1 as a multiple of the brain's: fluid, edema, grey and white matter, enhancement.
T1 = (0, 0.35, 0.7, 0.9, 1.1, 1.4, 2.2)
T2 = (200, 240, 175, 115, 80, 120, 170)
FLAIR = (0, 25, 165, 130, 100, 150, 210)


def imitate(example: Example, rng: np.random.Generator) -> Example:
    """Repaint the inside of the skull with the tissue brightness of T2 or FLAIR."""
    if example.label == UNTYPED:  # Such scans come in every sequence already.
        return example
    image = example.pixels
    depth = head_depth(image)
    target = np.array(T2 if rng.random() < 0.5 else FLAIR) * rng.uniform(0.85, 1.15, len(T1))
    curve = np.interp(np.arange(256), np.array(T1) * brain_level(image, depth), target)
    inside = np.clip((depth - rng.uniform(0.05, 0.08)) * 50, 0, 1)
    smoothed = soften(image, 0.6).astype(np.uint8)  # The steep curve would amplify noise.
    return replace(example, pixels=blend(image, curve[smoothed], inside))


def strip_skull(example: Example, rng: np.random.Generator) -> Example:
    """Black out scalp and skull, as research data sets do, but never the tumor."""
    inside = head_depth(example.pixels) > rng.uniform(0.06, 0.09)
    if example.outline is not None:
        inside |= example.outline > 0
    return replace(example, pixels=blend(example.pixels, 0, 1 - soften(inside, 0.6)))
