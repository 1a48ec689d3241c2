#include "bench/areas/areas.h"

const wf_benchmark wf_weights_benchmarks[] = {{0}};
