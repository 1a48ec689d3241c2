#include "bench/areas/areas.h"

const wf_benchmark wf_neural_benchmarks[] = {{0}};
