"""Counter-based random numbers (Philox4x32-10), which have the same bits on every device."""

import numpy as np
from numpy.typing import DTypeLike

from weft import _weft
from weft.array import Array
from weft.creation import empty
from weft.device import Device
from weft.layout import Shape

__all__ = ["Generator"]

_BITS, _UNIFORM, _NORMAL = range(3)


class Generator:
    """The sequence of one seed. Each call goes on from `position`, which is a multiple of 4."""

    def __init__(self, device: Device, seed: int = 0, position: int = 0) -> None:
        self.device, self.seed, self.position = device, seed, position

    def _draw(self, distribution: int, shape: Shape, dtype: DTypeLike) -> Array:
        out = empty(self.device, shape, dtype)
        _weft.random(self.device._thread.queue, out, distribution, self.seed, self.position)
        self.position += -(-out.size // 4) * 4
        return out

    def bits(self, shape: Shape) -> Array:
        """Random words of uint32."""
        return self._draw(_BITS, shape, np.uint32)

    def random(self, shape: Shape, dtype: DTypeLike = np.float32) -> Array:
        """Floats from 0 up to 1, which is left out."""
        return self._draw(_UNIFORM, shape, dtype)

    def standard_normal(self, shape: Shape, dtype: DTypeLike = np.float32) -> Array:
        """Floats with a mean of 0 and a variance of 1."""
        return self._draw(_NORMAL, shape, dtype)
