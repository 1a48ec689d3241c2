#define FACTOR signed char
#define SUM int
#include "matrices.h"
