#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "builtins.h"

TYPES(half, ushort)
KERNEL(HALF_CHECKS)
