// From CUDA 13 on, this header includes libcu++ from a folder of its own.
#include <cooperative_groups.h>

__global__ void size(unsigned *out) { *out = cooperative_groups::this_thread_block().size(); }
