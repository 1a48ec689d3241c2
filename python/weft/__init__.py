"""Kernels written once, for Vulkan, OpenCL, CUDA, HIP, OpenGL ES and WebGPU."""

from weft import _weft, ops
from weft.array import Array, bfloat16, empty, from_dlpack, to_device, zeros
from weft.device import Device, DeviceInfo, devices
from weft.errors import (
    CompileError,
    DeviceLostError,
    DriverError,
    Error,
    FileError,
    InvalidError,
    NoDeviceError,
    OutOfMemoryError,
    UnsupportedError,
)
from weft.kernel import Kernel

__version__ = _weft.VERSION
__all__ = [
    "Array", "CompileError", "Device", "DeviceInfo", "DeviceLostError", "DriverError", "Error",
    "FileError", "InvalidError", "Kernel", "NoDeviceError", "OutOfMemoryError", "UnsupportedError",
    "bfloat16", "devices", "empty", "from_dlpack", "ops", "to_device", "zeros",
]  # fmt: skip
