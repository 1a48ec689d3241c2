#include "tests/chips/workloads.h"

const workload indexing_workloads[] = {{0}};
