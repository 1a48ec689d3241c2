/* What Weft is compared with. Each is absent, with the reason, where it cannot be loaded. */
#ifndef WEFT_BENCH_BASELINES_H
#define WEFT_BENCH_BASELINES_H

#include "bench/benchmark.h"

/* A wf_plan through a backend's own API. */
extern const wf_implementation wf_raw_cuda; /* and HIP */
extern const wf_implementation wf_raw_opencl;
extern const wf_implementation wf_raw_gles;
extern const wf_implementation wf_raw_webgpu;
extern const wf_implementation wf_raw_webgpu_blocking;
extern const wf_implementation wf_raw_vulkan;
extern const wf_implementation wf_raw_vulkan_polled;

/* A wf_translated_work through Vulkan itself. */
extern const wf_implementation wf_handwritten_vulkan;

/* From `trial->shared` to `out`, and from in[0] to `trial->shared`. */
extern const wf_implementation wf_cuda_upload, wf_hip_upload;
extern const wf_implementation wf_cuda_download, wf_hip_download;
/* The same calls, with pinned memory in place of `trial->shared`. */
extern const wf_implementation wf_pinned_upload, wf_pinned_download;
/* Takes and frees size[0] bytes. */
extern const wf_implementation wf_cuda_malloc, wf_hip_malloc;
extern const wf_implementation wf_cuda_malloc_async, wf_hip_malloc_async;
/* A copy on the device that reads and writes `work.bytes` in all. */
extern const wf_implementation wf_device_copy;

/* From in[0] to `out`: floats, but for the sort's unsigned keys. */
extern const wf_implementation wf_cub_sum;
extern const wf_implementation wf_cub_scan;
extern const wf_implementation wf_cub_sort;
/* The keys go from in[0] to in[2], and the values from in[1] to `out`. */
extern const wf_implementation wf_cub_sort_pairs;

/* The problem of wf_prepare_product(). */
extern const wf_implementation wf_cublas;
extern const wf_implementation wf_clblast;

/* The problem of areas/sparse.c. */
extern const wf_implementation wf_cusparse;
/* A convolution of areas/neural.c, on data of its own. It runs through PyTorch, which times cuDNN's
 * algorithms and takes the fastest, and is replayed from a CUDA graph. */
extern const wf_implementation wf_cudnn;

/* Whatever pytorch.py has under the benchmark's name, on data of its own: in PyTorch's eager mode,
 * under torch.compile, or in CuPy. */
extern const wf_implementation wf_pytorch, wf_torch_compile, wf_cupy;

#endif
