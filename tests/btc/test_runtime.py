"""The served graph against its references: Keras, and tf-keras-vis for Grad-CAM."""

import subprocess
import sys

import numpy as np
import pytest
from tf_keras_vis.gradcam import Gradcam
from tf_keras_vis.utils.scores import CategoricalScore

from btc.model import WEIGHTS_FILE, bundled_models, load_model, model_folder
from btc.networks import build_network
from btc.preprocessing import normalize, prepare
from btc.reading import read_scan
from btc.weights_file import assign_weights

# The graph folds batch normalization into its kernels, and then rounds them to half precision.
LOGIT_TOLERANCE, MAP_TOLERANCE = 0.05, 0.03


@pytest.mark.parametrize("name", bundled_models())
def test_the_graph_matches_keras_and_tf_keras_vis(name, tumor_file):
    model = load_model(name)
    card, count = model.card, len(model.card.classes)
    network = build_network(card.network, card.preprocessing.size, count)
    assign_weights(network, (model_folder(name) / WEIGHTS_FILE).read_bytes())
    image = normalize(prepare(read_scan(tumor_file), card.preprocessing).pixels)
    logits, maps = model.run(image)

    np.testing.assert_allclose(logits, network(image[None])[0], atol=LOGIT_TOLERANCE)
    reference = Gradcam(network)(
        CategoricalScore(list(range(count))),
        np.stack([image] * count),
        penultimate_layer=card.explained_layer,
        seek_penultimate_conv_layer=False,  # Its search skips separable convolutions.
        expand_cam=False,
        normalize_cam=False,
    )
    assert reference.max() > 0
    np.testing.assert_allclose(maps, reference, atol=MAP_TOLERANCE * reference.max())


def test_an_analysis_loads_no_framework(tumor_file):
    script = "import sys, btc; btc.analyze(sys.argv[1], explain=True); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tumor_file], text=True).split()
    assert not {"tensorflow", "keras", "gradio", "matplotlib", "pydicom"} & set(loaded)
