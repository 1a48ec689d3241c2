#include "bench/areas/areas.h"

const wf_benchmark wf_fft_benchmarks[] = {{0}};
