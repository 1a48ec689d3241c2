#include "bench/areas/areas.h"

const wf_benchmark wf_tensor_benchmarks[] = {{0}};
