#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "builtins.h"

TYPES(double, ulong)
KERNEL(DOUBLE_CHECKS)
