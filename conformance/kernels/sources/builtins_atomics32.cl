#include "builtins_atomics.h"

KERNEL(atomic, int, uint)
