#include "bench/areas/areas.h"

const wf_benchmark wf_llm_benchmarks[] = {{0}};
