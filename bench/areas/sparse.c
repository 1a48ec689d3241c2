#include "bench/areas/areas.h"

const wf_benchmark wf_sparse_benchmarks[] = {{0}};
