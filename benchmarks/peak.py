"""How near each model comes to what one core can do."""

import timeit

import numpy as np
from threadpoolctl import threadpool_limits

from btc.model import SCOPE_MODEL, bundled_models, load_model
from training.tables import markdown_table
from training.timing import milliseconds

SIDE = 2048


def table():
    """The peak is the best rate of a large single-precision matrix product."""
    matrix = np.ones((SIDE, SIDE), np.float32)
    with threadpool_limits(1):
        peak = SIDE**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=9)) / 1e9
    rows = []
    for name in [*bundled_models(), SCOPE_MODEL]:
        model = load_model(name, task=None)
        if not model.card.caution:  # The others have the same networks.
            count, spent = model.card.multiply_adds / 1e6, milliseconds(model)
            rate = count / spent
            rows.append(
                [
                    f"`{name}`",
                    f"{count:.0f} M",
                    f"{spent:.1f} ms",
                    f"{rate:.0f}",
                    f"{rate / peak:.0%}",
                ]
            )
    header = ["Model", "Multiply-adds", "One pass", "Billion a second", f"Of the peak, {peak:.0f}"]
    return markdown_table(header, rows)
