#include "tests/chips/workloads.h"

const workload weights_workloads[] = {{0}};
