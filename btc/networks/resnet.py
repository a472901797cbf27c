"""The first stages of ResNet-18, on one grey channel. `focus` and `scope` stand on them.

Layers carry the names of timm's checkpoint, with "_" for ".", so that its weights load by name.
"""

from keras import KerasTensor, layers

from btc.networks.normalization import BatchNormalization

IMAGENET_MEAN, IMAGENET_SPREAD = 0.449, 0.226


def trunk(image: KerasTensor, blocks: tuple[int, ...]) -> list[KerasTensor]:
    """Return each stage's features, at 1/4, 1/8, ... of the image's size."""
    x = layers.Rescaling(1 / IMAGENET_SPREAD, -IMAGENET_MEAN / IMAGENET_SPREAD, name="centre")(
        image[..., :1]
    )
    x = layers.ReLU(name="conv1_act")(conv_bn(x, 64, 7, 2, "conv1", "bn1"))
    x = layers.ZeroPadding2D(1, name="pool_pad")(x)
    x = layers.MaxPooling2D(3, 2, name="pool")(x)
    stages = []
    for stage, count in enumerate(blocks):
        for block in range(count):
            stride = 2 if stage > 0 and block == 0 else 1
            x = _residual_block(x, 64 << stage, stride, f"layer{stage + 1}_{block}")
        stages.append(x)
    return stages


def conv_bn(
    x: KerasTensor, filters: int, kernel: int, stride: int, conv: str, bn: str
) -> KerasTensor:
    if stride > 1 and kernel > 1:
        # With a stride, Keras's "same" pads one side only; the checkpoint was trained on both.
        x = layers.ZeroPadding2D(kernel // 2, name=f"{conv}_pad")(x)
    padding = "same" if stride == 1 else "valid"
    x = layers.Conv2D(filters, kernel, stride, padding, use_bias=False, name=conv)(x)
    return BatchNormalization(momentum=0.95, epsilon=1e-5, name=bn)(x)


def _residual_block(x: KerasTensor, filters: int, stride: int, name: str) -> KerasTensor:
    y = conv_bn(x, filters, 3, stride, f"{name}_conv1", f"{name}_bn1")
    y = layers.ReLU(name=f"{name}_act1")(y)
    y = conv_bn(y, filters, 3, 1, f"{name}_conv2", f"{name}_bn2")
    if stride > 1:
        x = conv_bn(x, filters, 1, stride, f"{name}_downsample_0", f"{name}_downsample_1")
    return layers.ReLU(name=name)(layers.Add(name=f"{name}_sum")([x, y]))
