"""Changes to rows of the base model's table, in four bits a number."""

import numpy as np

# Sixteen even levels serve a normal distribution best at this distance.
_STEP_PER_DEVIATION = 0.335


def packed_changes(rows: np.ndarray, changes: np.ndarray) -> dict[str, np.ndarray]:
    steps = (_STEP_PER_DEVIATION * np.sqrt((changes**2).mean(axis=1, keepdims=True))).astype(np.float16)
    codes = np.clip(np.floor(changes / np.maximum(steps, 1e-7)) + 8, 0, 15).astype(np.uint8)
    return {
        "changes.rows": rows,
        "changes.steps": steps,
        "changes.codes": codes[:, ::2] << 4 | codes[:, 1::2],
    }


def unpacked_changes(tensors: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    codes = tensors["changes.codes"]
    levels = np.stack([codes >> 4, codes & 15], axis=2).reshape(len(codes), 2 * codes.shape[1])
    return tensors["changes.rows"], (levels - np.float32(7.5)) * tensors["changes.steps"]
