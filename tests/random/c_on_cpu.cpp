// The reference for random CUDA and OpenCL C kernels: their own source, run on the CPU. It reads
// the files in0 to in4 and push of the working folder, and writes out2 to out4. The command line
// defines GROUP_SIZE and GROUPS, and links OpenCL C in or names CUDA source as CUDA_SOURCE.
#include "hip_on_cpu.hpp"

#include <stdio.h>

#ifdef CUDA_SOURCE
#define VECTORS(name, T)                                                                           \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                             \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };
VECTORS(uchar, unsigned char)
VECTORS(ushort, unsigned short)
VECTORS(uint, unsigned)
VECTORS(ulong, unsigned long)
#include CUDA_SOURCE
#else
extern "C" void launch(void *, void *, void *, void *, void *, void *);
size_t get_local_id(unsigned axis) { return axis ? threadIdx.y : threadIdx.x; }
size_t get_group_id(unsigned) { return blockIdx.x; }
void barrier(unsigned) { __syncthreads(); }
#endif

struct file {
    alignas(256) char bytes[1 << 16];
    size_t size;
    template <class T> operator T *() { return (T *)bytes; }
};

int main() {
    static const char *const inputs[] = {"in0", "in1", "in2", "in3", "in4", "push"};
    static const char *const outputs[] = {"out2", "out3", "out4"};
    static file files[6];
    for (int n = 0; n < 6; n++) {
        files[n].size = fread(files[n].bytes, 1, sizeof files[n].bytes, fopen(inputs[n], "rb"));
    }
    const unsigned groups[] = {GROUPS};
    run_grid<GROUP_SIZE, 1>(
        groups, [] { launch(files[0], files[1], files[2], files[3], files[4], files[5]); });
    for (int n = 0; n < 3; n++) {
        fwrite(files[2 + n].bytes, 1, files[2 + n].size, fopen(outputs[n], "wb"));
    }
}
