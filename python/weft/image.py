"""Images and samplers."""

import copy
import dataclasses
import functools
from typing import Any, Literal

from numpy.typing import ArrayLike, NDArray

from weft import _weft
from weft.array import Array
from weft.device import Device
from weft.dtypes import TYPES, DType
from weft.errors import choose, numbered

Filter = Literal["nearest", "linear"]
Kind = Literal["plain", "array", "cube"]

_FORMATS = {name: number for number, name in enumerate(_weft.FORMATS) if name}
_KINDS = numbered("plain", "array", "cube")
_FILTERS = numbered("nearest", "linear")
_ADDRESSES = numbered("clamp", "repeat", "mirror", "border")
_COORDINATES = numbered("auto", "normalized", "texels")
_TEXTURE_MEMORY = 3


@dataclasses.dataclass(frozen=True)
class Sampler:
    """How an image is sampled. Between mip levels, `filter` is used unless `mip_filter` is set."""

    filter: Filter = "nearest"
    address: Literal["clamp", "repeat", "mirror", "border"] = "clamp"
    mip_filter: Filter | None = None
    coordinates: Literal["auto", "normalized", "texels"] = "auto"

    def __post_init__(self) -> None:
        self._weft_bindings  # noqa: B018 (This checks the names.)

    @functools.cached_property
    def _weft_bindings(self) -> bytes:
        return _weft.sampler_binding(
            choose("filter", self.filter, _FILTERS),
            choose("address", self.address, _ADDRESSES),
            choose("mip_filter", self.mip_filter or self.filter, _FILTERS),
            choose("coordinates", self.coordinates, _COORDINATES),
        )


def _texel(format: str) -> tuple[DType, tuple[int, ...]]:
    """The type of a format's channels, and their axis if they are several."""
    number, _, size = _weft.format_layout(choose("format", format, _FORMATS))
    count = size // TYPES[number].itemsize
    return TYPES[number], (count,) if count > 1 else ()


class Image:
    """Texels of a format such as "rgba8" or "r32f", which start as zeros.

    With the kind "array" or "cube", `depth` counts layers or faces. With `texture`, the image lives
    in texture memory where the device has that, and kernels are the same either way.
    """

    def __init__(
        self,
        device: Device,
        format: str,
        width: int,
        height: int = 1,
        depth: int = 1,
        *,
        kind: Kind = "plain",
        levels: int = 1,
        texture: bool = False,
    ) -> None:
        self.device, self.format, self.kind, self.levels = device, format, kind, levels
        self.width, self.height, self.depth = width, height, depth
        memory = _TEXTURE_MEMORY if texture else 0
        self._place(_weft.create_image(device._thread.queue, self._shape, memory), 0)

    @classmethod
    def of(cls, array: Array, format: str, *, kind: Kind = "plain") -> "Image":
        """An image in a contiguous array of the shape ([depth,] [height,] width, [channels])."""
        dtype, channels = _texel(format)
        extents = array.shape[: array.ndim - len(channels)]
        fits = array.dtype == dtype and array.shape[len(extents) :] == channels
        if not (fits and 1 <= len(extents) <= 3 and array.is_contiguous):
            wanted = f"{dtype}" + "".join(f" with a last axis of {count}" for count in channels)
            raise ValueError(f"an image of {format} needs contiguous {wanted}, not {array}")
        image = cls.__new__(cls)
        image.device, image.format, image.kind, image.levels = array.device, format, kind, 1
        image.depth, image.height, image.width = (1, 1, *extents)[-3:]
        image._place(array._buffer, array._offset)
        return image

    @property
    def _shape(self) -> tuple[int, ...]:
        format, kind = choose("format", self.format, _FORMATS), choose("kind", self.kind, _KINDS)
        return format, self.width, self.height, self.depth, kind, self.levels

    def _place(self, buffer: "_weft.Buffer", offset: int) -> None:
        self._buffer, self._offset = buffer, offset
        self._weft_bindings = self._own_binding = _weft.image_binding(self._shape, buffer, offset)

    def __repr__(self) -> str:
        extents = f"{self.width}x{self.height}x{self.depth}"
        return f"<weft.Image {self.format} {extents} on {self.device.info.selector}>"

    @property
    def has_texture(self) -> bool:
        """Whether texture units read it."""
        return _weft.has_texture(self._shape, self._buffer, self._offset)

    @property
    def array(self) -> Array:
        """The first level's texels, as ([depth,] height, width, [channels]), with no copy."""
        dtype, channels = _texel(self.format)
        layers = (self.depth,) if self.depth != 1 or self.kind != "plain" else ()
        shape = (*layers, self.height, self.width, *channels)
        return Array(self.device, shape, dtype, self._buffer, self._offset)

    def write(self, data: ArrayLike | Array) -> None:
        """Copies texels into the first level, as Array.write() does."""
        self.array.write(data)

    def numpy(self) -> NDArray[Any]:
        """Waits for the work on the image, and copies its first level to the host."""
        return self.array.numpy()

    def level(self, level: int) -> "Image":
        """One mip level, as an image in the same memory."""
        if not 0 <= level < self.levels:
            raise IndexError(f"{self} has {self.levels} levels, and so no level {level}")
        image = copy.copy(self)
        skipped, image.width, image.height, image.depth = _weft.image_level(self._shape, level)
        image.levels = 1
        image._place(self._buffer, self._offset + skipped)
        return image

    def sampled(self, sampler: Sampler) -> "Image":
        """The image with a sampler beside it, for a sampler2D or a CUDA texture object."""
        image = copy.copy(self)
        image._weft_bindings = self._own_binding + sampler._weft_bindings
        return image
