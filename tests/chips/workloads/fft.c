#include "tests/chips/workloads.h"

const workload fft_workloads[] = {{0}};
