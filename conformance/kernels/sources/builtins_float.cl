#include "builtins.h"

KERNEL(FLOAT_CHECKS)
