"""The runtime on Keras and tf-keras-vis. Making one loads TensorFlow, which takes seconds."""

from collections.abc import Sequence

import numpy as np

from btc.card import Card
from btc.networks import build_network
from btc.scan import Floats
from btc.weights_file import assign_weights


class KerasRuntime:
    def __init__(self, card: Card, weights: bytes) -> None:
        import tensorflow as tf

        self.network = build_network(card.network, card.preprocessing.size, len(card.classes))
        assign_weights(self.network, weights)
        self._layer = self.network.get_layer(card.explained_layer)
        self._forward = tf.function(self.network).get_concrete_function(
            tf.TensorSpec(self.network.input_shape)
        )

    def logits(self, inputs: Floats) -> Floats:
        return np.asarray(self._forward(inputs))

    def gradcam(self, inputs: Floats, classes: Sequence[int]) -> Floats:
        from tf_keras_vis.gradcam import Gradcam
        from tf_keras_vis.utils.scores import CategoricalScore

        maps = Gradcam(self.network)(
            CategoricalScore(list(classes)),
            inputs,
            penultimate_layer=self._layer.name,
            seek_penultimate_conv_layer=False,  # Its search skips separable convolutions.
            expand_cam=False,
            normalize_cam=False,  # That would stretch an empty map to full color.
        )
        return np.asarray(maps, np.float32)
