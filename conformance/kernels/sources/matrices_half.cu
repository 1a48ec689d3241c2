#define FACTOR __half
#define SUM float
#include "matrices.h"
