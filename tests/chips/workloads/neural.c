#include "tests/chips/workloads.h"

const workload neural_workloads[] = {{0}};
