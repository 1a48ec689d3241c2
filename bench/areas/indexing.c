#include "bench/areas/areas.h"

const wf_benchmark wf_indexing_benchmarks[] = {{0}};
