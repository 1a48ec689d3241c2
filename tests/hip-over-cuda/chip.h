/* What the GPU passes for: a chip whose waves are as wide as NVIDIA's warps. */
#define CHIP "gfx1030"
