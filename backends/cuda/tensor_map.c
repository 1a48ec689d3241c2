/* Makes the tensor maps (CUtensorMap) that describe matrices to Hopper's tensor copies (TMA). */
#include "backends/cuda/cuda.h"

#include "base/util.h"

#include <string.h>

#define PIECE 16
#define ELEMENT 2 /* bytes: TMA only moves bits, so one type serves all */
#define PANEL 128 /* bytes of a box's line, and of its swizzle */

/* Every number is clamped to the driver's range, so the call cannot fail. An empty matrix is
 * described as one line of 16 bytes, which the kernel never reads. */
void wf_cuda_encode_tensor_map(const wf_tensor_map_source *source, const wf_dispatch *dispatch,
                               void *descriptor) {
    uint32_t shape[WF_COUNT(source->shape_at)];
    for (size_t n = 0; n < WF_COUNT(shape); n++) {
        memcpy(&shape[n], (const char *)dispatch->block + source->shape_at[n], sizeof *shape);
    }
    const wf_range *view = &dispatch->slots[source->slot];
    uint64_t length = wf_divide_up(shape[0], source->per_piece) * (PIECE / ELEMENT);
    const uint64_t pitches[] = {(uint64_t)(shape[2] / source->per_piece) * PIECE,
                                (uint64_t)(shape[3] / source->per_piece) * PIECE};
    uint64_t matrices = pitches[1] ? wf_divide_up(view->size, pitches[1]) : 1;
    const uint64_t extents[] = {wf_min(wf_max(length, PIECE / ELEMENT), 1U << 31),
                                wf_max(shape[1], 1), wf_min(wf_max(matrices, 1), 1U << 31)};
    const uint32_t box[] = {PANEL / ELEMENT, source->box_lines, 1}, steps[] = {1, 1, 1};
    _Alignas(WF_TENSOR_MAP_SIZE) char made[WF_TENSOR_MAP_SIZE] = {0};
    wf_cuda.describe_tensor(made, WF_CUDA_TENSOR_U16, WF_COUNT(extents), wf_range_start(view),
                            extents, pitches, box, steps, 0, WF_CUDA_TENSOR_SWIZZLE_128,
                            WF_CUDA_TENSOR_PROMOTE_128, 0);
    memcpy(descriptor, made, sizeof made);
}
