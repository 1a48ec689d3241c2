#include "builtins.h"

KERNEL(INTEGER_CHECKS)
