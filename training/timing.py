"""How long a network takes."""

import statistics
import timeit

import numpy as np

from btc.model import Model

RUNS = 31


def milliseconds(model: Model) -> float:
    """The median time of one pass of its graph, which runs on one core."""
    size = model.card.preprocessing.size
    image = np.random.default_rng(0).random((size, size, 3), np.float32)
    seconds = timeit.repeat(lambda: model.run(image), number=1, repeat=RUNS)
    return round(1000 * statistics.median(seconds), 2)
