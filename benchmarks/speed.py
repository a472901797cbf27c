"""One analysis beside the usual recipe, a cold start, and the cost of the page's other work."""

import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import pyplot
from PIL import Image

import btc
from benchmarks.inputs import slices
from btc.drawing import encode, overlay
from btc.model import load_model, model_folder
from btc.parallel import processor
from btc.reading import read_scan
from btc.teaching.experiment import Experiment
from btc.teaching.keras_network import load_network
from btc.ui import pipeline_view, views
from training.tables import markdown_table

ROUNDS = 5


def usual_recipe(name, path):
    """What public demos do, on the same network. It has no crop and no scope check."""
    from tf_keras_vis.gradcam import Gradcam
    from tf_keras_vis.utils.scores import CategoricalScore

    network, card = load_network(model_folder(name)), load_model(name).card
    image = Image.open(path).convert("RGB").resize((card.preprocessing.size,) * 2)
    inputs = np.asarray(image, np.float32)[None] / 255
    score = CategoricalScore([int(network.predict(inputs, verbose=0).argmax())])
    heat = Gradcam(network)(
        score, inputs, penultimate_layer=card.explained_layer, seek_penultimate_conv_layer=False
    )
    pyplot.imshow(image)
    pyplot.imshow(heat[0], cmap="jet", alpha=0.5)
    pyplot.axis("off")
    pyplot.savefig(io.BytesIO(), format="png")
    pyplot.close()


def ours(name, path):
    analysis = btc.analyze(path, name, explain=True)
    return overlay(analysis.scan, analysis.heatmap)


def first_tab(path):
    analysis = btc.analyze(path, explain=True)
    return views.viewer(analysis, ""), views.answer(analysis), views.strip(analysis.prepared)


def pipeline_tab(scan):
    model = load_model()
    analysis = Experiment(model.card.preprocessing.crop).run(scan, model)
    return pipeline_view.stages(analysis.prepared, True), pipeline_view.result(analysis)


def python(*arguments):
    """With bytecode cached, as after `pip install`. Compiling would flatter the smaller import."""
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=settings)


def compare(title, baseline, candidate, rounds=ROUNDS):
    """Alternate the two, after one round to warm up."""
    times = [], []
    for _ in range(rounds + 1):
        for spent, work in zip(times, (baseline, candidate), strict=True):
            start = time.perf_counter()
            work()
            spent.append(1000 * (time.perf_counter() - start))
    slow, fast = (sorted(spent[1:]) for spent in times)
    cells = [f"{statistics.median(t):,.0f} ({t[0]:,.0f} to {t[-1]:,.0f})" for t in (slow, fast)]
    return [title, *cells, f"{statistics.median(slow) / statistics.median(fast):.1f}×"]


def main():
    matplotlib.use("agg")
    with tempfile.TemporaryDirectory() as folder:
        files = {side: Path(folder) / f"{side}.jpg" for side in (256, 4000)}
        for side, path in files.items():
            path.write_bytes(encode(next(slices(1, side)), "jpeg"))
        small = files[256]
        rows = [
            compare(
                f"`{name}`, {side:,} px, beside the usual recipe",
                partial(usual_recipe, name, path),
                partial(ours, name, path),
            )
            for name in ("focus", "cerevian")
            for side, path in files.items()
        ]
        rows += [
            compare(
                "Cold `btc predict`, beside `import tensorflow`",
                partial(python, "-c", "import tensorflow"),
                partial(python, "-m", "btc", "predict", small),
                rounds=3,
            ),
            compare(
                "A Pipeline update, beside the first tab's analysis",
                partial(first_tab, small),
                partial(pipeline_tab, read_scan(small)),
            ),
            compare(
                "A PDF, beside the first tab's analysis",
                partial(first_tab, small),
                partial(btc.report, btc.analyze(small)),
            ),
        ]
    print(processor(), markdown_table(["Work", "Beside, ms", "btc, ms", "Speed"], rows), sep="\n\n")


if __name__ == "__main__":
    main()
