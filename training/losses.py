"""Losses and metrics, in `keras.ops` so that any Keras backend can train."""

from keras import KerasTensor, ops

CELL_WEIGHT = 5  # Tumor cells are few, so their mean cross-entropy is small beside Dice.


def class_loss(allowed: KerasTensor, logits: KerasTensor, smoothing: float = 0) -> KerasTensor:
    """Cross-entropy that also takes partial labels, such as "a tumor of unknown type".

    `allowed` marks the classes that would be right, and the loss is on their summed probability.
    """
    total = ops.logsumexp(logits, axis=-1)
    loss = total - ops.logsumexp(ops.where(allowed > 0, logits, -1e4), axis=-1)
    if smoothing:
        return (1 - smoothing) * loss + smoothing * (total - ops.mean(logits, axis=-1))
    return loss


def outline_loss(outline: KerasTensor, logits: KerasTensor) -> KerasTensor:
    """Cross-entropy per cell plus Dice. An outline of -1 is unknown and costs nothing."""
    cells = (1, 2, 3)
    known = ops.cast(ops.min(outline, axis=cells) >= 0, "float32")
    outline = ops.relu(outline)
    entropy = ops.mean(ops.binary_crossentropy(outline, logits, from_logits=True), axis=cells)
    found = ops.sigmoid(logits)
    dice = (2 * ops.sum(found * outline, cells) + 1) / (ops.sum(found + outline, cells) + 1)
    return known * (CELL_WEIGHT * entropy + 1 - dice)


def accuracy(allowed: KerasTensor, logits: KerasTensor) -> KerasTensor:
    return ops.take_along_axis(allowed, ops.argmax(logits, axis=-1)[:, None], axis=-1)
