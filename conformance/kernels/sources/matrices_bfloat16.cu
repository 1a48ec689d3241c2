#define FACTOR __nv_bfloat16
#define SUM float
#include "matrices.h"
