#include "bench/areas/areas.h"

const wf_benchmark wf_image_benchmarks[] = {{0}};
