"""What a kernel declares."""

from typing import NamedTuple

# As in weft_resource_type.
STORAGE_BUFFER, UNIFORM_BUFFER, VALUE, STORAGE_IMAGE, SAMPLED_IMAGE, SAMPLER = range(6)


class Resource(NamedTuple):
    """A binding, or a parameter or a variable of CUDA, HIP or OpenCL C."""

    names: list[str]
    set: int
    binding: int
    length: int  # of an array of buffers; else 1
    alignment: int
    scalar_types: int  # a bit for each type that its arrays may have; 0 for any
    element_stride: int
    element_size: int
    value_size: int
    used: bool
    written: bool
    type: int

    @property
    def is_value(self) -> bool:
        """Whether it is a parameter of C source that is no pointer."""
        return self.type == VALUE


class Member(NamedTuple):
    """A scalar, a vector or an array of scalars, in the push constants or in a uniform buffer."""

    name: str
    type: str
    offset: int
    length: int
    stride: int
    set: int = 0  # of the uniform buffer
    binding: int = 0
