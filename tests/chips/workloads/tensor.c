#include "tests/chips/workloads.h"

const workload tensor_workloads[] = {{0}};
