"""EfficientNet-B0 without its last stage, on one grey channel."""

from keras import KerasTensor, layers

from btc.networks.blocks import batch_norm, conv_bn, grey_input, pad

# Kernel, stride, channels and number of blocks.
STAGES = (
    (3, 1, 16, 1),
    (3, 2, 24, 2),
    (5, 2, 40, 2),
    (3, 2, 80, 3),
    (5, 1, 112, 3),
    (5, 2, 192, 4),
)
EXPANSION = 6


def trunk(image: KerasTensor) -> list[KerasTensor]:
    """Return each stage's features."""
    x = _silu(conv_bn(grey_input(image), 32, 3, 2, "conv_stem", "bn1"), "stem")
    stages = []
    for stage, (kernel, stride, channels, count) in enumerate(STAGES):
        for block in range(count):
            name = f"blocks_{stage}_{block}"
            x = _block(x, kernel, stride if block == 0 else 1, channels, stage > 0, name)
        stages.append(x)
    return stages


def _block(
    x: KerasTensor, kernel: int, stride: int, channels: int, expand: bool, name: str
) -> KerasTensor:
    norms = (f"{name}_bn{number}" for number in (1, 2, 3))
    y = x
    if expand:
        y = conv_bn(y, EXPANSION * x.shape[-1], 1, 1, f"{name}_conv_pw", next(norms))
        y = _silu(y, f"{name}_act1")
    y, padding = pad(y, kernel, stride, f"{name}_pad")
    # On a CPU, depthwise convolution trains at half the speed in bfloat16.
    y = layers.DepthwiseConv2D(
        kernel, stride, padding, use_bias=False, dtype="float32", name=f"{name}_conv_dw"
    )(y)
    y = _silu(batch_norm(y, next(norms)), f"{name}_act2")

    gate = layers.GlobalAveragePooling2D(keepdims=True, name=f"{name}_squeeze")(y)
    gate = layers.Conv2D(x.shape[-1] // 4, 1, activation="silu", name=f"{name}_se_conv_reduce")(
        gate
    )
    gate = layers.Conv2D(y.shape[-1], 1, activation="sigmoid", name=f"{name}_se_conv_expand")(gate)
    y = layers.Multiply(name=f"{name}_se")([y, gate])

    y = conv_bn(y, channels, 1, 1, f"{name}_conv_pw{'l' * expand}", next(norms))
    return layers.Add(name=name)([x, y]) if x.shape == y.shape else y


def _silu(x: KerasTensor, name: str) -> KerasTensor:
    return layers.Activation("silu", name=name)(x)
