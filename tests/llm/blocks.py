"""Random matrices in the types that model files have, with the values that they stand for."""

import numpy as np


def bit_fields(data, width):
    """Each field of the bytes along the last axis, from the lowest, on a new axis before it."""
    return (data[..., None, :] >> np.arange(0, 8, width)[:, None]) & (2**width - 1)


def halves(data):
    return data.copy().view(np.float16).astype(np.float64)


def q8_0(block):
    return halves(block[:, :2]) * block[:, 2:].view(np.int8)


def q4_0(block):
    return halves(block[:, :2]) * (bit_fields(block[:, 2:], 4).reshape(-1, 32) - 8)


def q4_k(block):
    a, b, c = np.split(block[:, 4:16], 3, 1)
    scales = halves(block[:, 0:2]) * np.hstack([a & 63, c & 15 | a >> 6 << 4])
    minima = halves(block[:, 2:4]) * np.hstack([b & 63, c >> 4 | b >> 6 << 4])
    quants = bit_fields(block[:, 16:].reshape(-1, 4, 32), 4).reshape(-1, 8, 32)
    return scales[..., None] * quants - minima[..., None]


def q6_k(block):
    low = bit_fields(block[:, :128].reshape(-1, 2, 64), 4).reshape(-1, 16, 16)
    high = bit_fields(block[:, 128:192].reshape(-1, 2, 32), 2).reshape(-1, 16, 16)
    scales = halves(block[:, 208:]) * block[:, 192:208].view(np.int8)
    return scales[..., None] * ((low | high << 4) - 32)


# A block's values and bytes, where its f16 scales are, the values' spread at a scale of 1, and its
# decoder.
FORMATS = {
    "Q8_0": (32, 34, slice(0, 2), 74, q8_0),
    "Q4_0": (32, 18, slice(0, 2), 4.6, q4_0),
    "Q4_K": (256, 144, slice(0, 4), 320, q4_k),
    "Q6_K": (256, 210, slice(208, 210), 1370, q6_k),
}


def random_matrix(random, kind, rows, columns):
    """Returns what is stored, and its values. Except in FP8, a row's length is about 1."""
    if kind in FORMATS:
        count, size, scales, spread, decode = FORMATS[kind]
        data = random.integers(0, 256, (rows * columns // count, size), np.uint8)
        shape = (len(data), (scales.stop - scales.start) // 2)
        factors = random.uniform(-1.7, 1.7, shape) / spread / np.sqrt(columns)
        data[:, scales] = factors.astype(np.float16).view(np.uint8)
        return data.reshape(rows, -1), decode(data).reshape(rows, columns)
    if kind == "F8_E4M3":
        sign, exponent, fraction = (
            random.integers(*r, (rows, columns)) for r in [(0, 2), (4, 9), (0, 8)]
        )
        values = (-1.0) ** sign * 2.0 ** (exponent - 7) * (1 + fraction / 8)
        return np.uint8(sign << 7 | exponent << 3 | fraction), values
    values = np.float32(random.standard_normal((rows, columns)) / np.sqrt(columns))
    if kind == "BF16":
        stored = np.uint16(values.view(np.uint32) >> 16)
        return stored, (np.uint32(stored) << 16).view(np.float32)
    stored = values.astype({"F16": np.float16, "F32": np.float32}[kind])
    return stored, stored
