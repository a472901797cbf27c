"""Take tumors out of heads and put them into others, so that the scanner says nothing of the label.

A change that does not suit a slice returns the example as it was.
"""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from btc.preprocessing import resize
from btc.scan import Floats, Pixels
from training.augmentation.fields import (
    blend,
    brain_level,
    head_depth,
    smooth_noise,
    soften,
    to_pixels,
)
from training.augmentation.geometry import bend, displace
from training.examples import Example
from training.labels import UNTYPED

GLIOMA = "glioma"
SYMMETRIC = 0.72  # Sagittal slices correlate less than this with their mirror image.


def is_outlined(example: Example) -> bool:
    return example.outline is not None and bool(example.outline.max() > 127)


def healthy_half(example: Example, clear: str, rng: np.random.Generator) -> Example:
    """Make a tumor-free slice by mirroring the half that lies away from the tumor."""
    mirrored = _mirrored_healthy_half(example)
    if mirrored is None:
        return example
    # Bent, or perfect symmetry would give the label away.
    return bend(Example(mirrored, clear), rng)


def repaint(example: Example, rng: np.random.Generator) -> Example:
    """Make a real tumor darker or brighter, as if it did not enhance.

    Gliomas often look like that. For the other types it erases what names them, so they count
    only as "a tumor".
    """
    assert example.outline is not None
    image = example.pixels
    level = brain_level(image, head_depth(image))
    inside = soften(example.outline > 127, rng.uniform(0.004, 0.016) * len(image))
    texture = np.clip(image - image[example.outline > 127].mean(), -0.4 * level, 0.4 * level)
    paint = level * _lesion_contrast(rng) + texture * rng.uniform(-0.5, 0.6)
    label = GLIOMA if example.label == GLIOMA else UNTYPED
    return replace(example, pixels=blend(image, paint, np.clip(inside * 1.6, 0, 1)), label=label)


def grow_glioma(host: Example, rng: np.random.Generator) -> Example:
    """Draw a diffuse glioma into a tumor-free slice: a ragged, soft-edged mass that swells."""
    size = len(host.pixels)
    radius = rng.uniform(0.06, 0.17)
    depth = head_depth(host.pixels)
    level = brain_level(host.pixels, depth)
    centre = _place_in_brain(host.pixels, depth, level, radius, rng)
    if centre is None:
        return host
    dy, dx = (np.indices((size, size)) - np.reshape(centre, (2, 1, 1))) / (radius * size)
    image = _push_aside(host, dx, dy, radius * size * rng.uniform(0.1, 0.7))

    angle, stretch = rng.uniform(0, np.pi), rng.uniform(1, 1.4)
    along, across = dx * np.cos(angle) + dy * np.sin(angle), dy * np.cos(angle) - dx * np.sin(angle)
    ragged = 0.16 * smooth_noise(size, 9, rng) + rng.uniform(0.02, 0.12) * smooth_noise(
        size, 26, rng
    )
    distance = np.hypot(along / stretch, across * stretch) * np.exp(ragged)
    opacity = np.clip(0.5 + (1 - distance) / rng.uniform(0.12, 0.6), 0, 1)
    opacity *= np.clip((depth - 0.065) * 60, 0, 1)

    mottle = smooth_noise(size, 16, rng) + 0.5 * smooth_noise(size, 45, rng)
    paint = level * _lesion_contrast(rng) * np.exp(mottle * rng.uniform(0.02, 0.1))
    if rng.random() < 0.3:  # A cystic or necrotic core.
        core = np.clip((rng.uniform(0.3, 0.7) - distance * np.exp(0.2 * mottle)) * 6, 0, 1)
        paint = paint * (1 - core) + level * rng.uniform(0.25, 1.1) * core
    grain = image - soften(image, 1.0)
    paint += 0.5 * grain + np.clip(image - level, -level / 2, level / 2) * rng.uniform(-0.1, 0.4)
    return Example(blend(image, paint, opacity), GLIOMA, to_pixels((opacity > 0.5) * 255.0))


def transplant(host: Example, donor: Example, rng: np.random.Generator) -> Example:
    """Blend a real glioma, with a rim of its surroundings, into a tumor-free slice."""
    assert donor.outline is not None
    size = len(host.pixels)
    ys, xs = np.nonzero(donor.outline > 127)
    radius = np.sqrt(len(xs) / np.pi) / size
    depth = head_depth(host.pixels)
    level = brain_level(host.pixels, depth)
    centre = _place_in_brain(host.pixels, depth, level, 1.4 * radius, rng)
    if centre is None or radius < 0.04:
        return host
    matrix = cv2.getRotationMatrix2D((xs.mean(), ys.mean()), rng.uniform(0, 360), 1)
    matrix[:, 2] += centre[1] - xs.mean(), centre[0] - ys.mean()
    graft, outline = (
        cv2.warpAffine(x, matrix, (size, size)) for x in (donor.pixels, donor.outline)
    )

    dy, dx = (np.indices((size, size)) - np.reshape(centre, (2, 1, 1))) / (radius * size)
    image = _push_aside(host, dx, dy, radius * size * rng.uniform(0.1, 0.7))
    in_brain = np.clip((depth - 0.06) * 60, 0, 1)
    opacity = np.clip(soften(outline / 255, 0.012 * size) * 2.2, 0, 1) * in_brain
    paint = graft * (level / brain_level(donor.pixels, head_depth(donor.pixels)))
    return Example(blend(image, paint, opacity), GLIOMA, to_pixels(outline * in_brain))


def _lesion_contrast(rng: np.random.Generator) -> float:
    """Brightness against the brain: bright as on FLAIR and T2, or dark as on T1."""
    return rng.uniform(1.3, 2.2) if rng.random() < 0.65 else rng.uniform(0.45, 0.78)


def _push_aside(host: Example, dx: Floats, dy: Floats, reach: float) -> Pixels:
    """Push tissue away from a mass. `dx` and `dy` are distances from it, in radii."""
    push = reach * np.exp(-(dx**2 + dy**2) / 2)
    return displace(host, -dx * push, -dy * push).pixels


def _place_in_brain(
    image: Pixels, depth: Floats, level: float, radius: float, rng: np.random.Generator
) -> tuple[int, int] | None:
    """A (row, column) amid even, brain-bright tissue, which rules out most of face and neck."""
    brainlike = (np.abs(soften(image, 1) - level) < 0.3 * level).astype(np.float32)
    window = (len(image) // 6,) * 2
    fits = (cv2.blur(brainlike, window) > 0.75) & (depth > 0.07 + radius / 2)
    places = np.argwhere(fits[: int(0.8 * len(image))])
    if len(places) < 0.02 * image.size:
        return None
    row, column = places[rng.integers(len(places))]
    return int(row), int(column)


@cache
def _mirrored_healthy_half(example: Example) -> Pixels | None:
    assert example.outline is not None
    size = len(example.pixels)
    small = soften(resize(example.pixels, (48, 48)), 0.7)

    def upright(turn: float, shift: float, side: int) -> Floats:
        matrix = cv2.getRotationMatrix2D(((side - 1) / 2,) * 2, turn, 1)
        matrix[0, 2] += shift * side
        return np.asarray(matrix, np.float32)

    def symmetry(pose: tuple[float, float]) -> float:
        turned = cv2.warpAffine(small, upright(*pose, 48), (48, 48))
        return float(cv2.matchTemplate(turned, cv2.flip(turned, 1), cv2.TM_CCOEFF_NORMED)[0, 0])

    pose = max(
        ((t, s) for t in range(-10, 11, 2) for s in (-0.02, -0.01, 0, 0.01, 0.02)), key=symmetry
    )
    image, outline = (
        cv2.warpAffine(x, upright(*pose, size), (size, size), flags=cv2.INTER_CUBIC)
        for x in (example.pixels, example.outline)
    )
    if outline[:, : size // 2].sum() > outline[:, size // 2 :].sum():
        image, outline = image[:, ::-1], outline[:, ::-1]
    if symmetry(pose) < SYMMETRIC or outline[:, : int(0.55 * size)].any():
        return None
    return np.hstack([image[:, : (size + 1) // 2], image[:, : size // 2][:, ::-1]])
