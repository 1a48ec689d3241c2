"""Kernels written once, for Vulkan, OpenCL, CUDA, HIP, OpenGL ES and WebGPU."""

from weft import _weft, fft, ops, random
from weft.array import Array
from weft.creation import arange, empty, full, ones, to_device, zeros
from weft.device import (
    Device,
    DeviceInfo,
    Event,
    MatrixShape,
    MemoryUsage,
    Queue,
    Timer,
    absent_backends,
    devices,
)
from weft.dtypes import bfloat16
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
from weft.graph import Graph, RecordedCall, prepare
from weft.image import Image, Sampler
from weft.interop import from_dlpack
from weft.kernel import Kernel, KernelOptions, compile
from weft.tuning import Knob, TuneOptions, TuneReport, tune_kernel, tune_library, tuned_constants

__version__ = _weft.VERSION
__all__ = [
    "Array", "CompileError", "Device", "DeviceInfo", "DeviceLostError", "DriverError", "Error",
    "Event", "FileError", "Graph", "Image", "InvalidError", "Kernel", "KernelOptions", "Knob",
    "MatrixShape", "MemoryUsage", "NoDeviceError", "OutOfMemoryError", "Queue", "RecordedCall",
    "Sampler", "Timer", "TuneOptions", "TuneReport", "UnsupportedError", "absent_backends",
    "arange", "bfloat16", "compile", "devices", "empty", "fft", "from_dlpack", "full", "ones",
    "ops", "prepare", "random", "to_device", "tune_kernel", "tune_library", "tuned_constants",
    "zeros",
]  # fmt: skip
