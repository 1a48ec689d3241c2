/* What the maps on tensors and on arrays share. */
#ifndef WEFT_KERNELS_MAP_H
#define WEFT_KERNELS_MAP_H

#include "kernels/expression/fusion.h"

/* The elements of one dispatch. */
typedef struct wf_map_piece {
    const wf_strided *arrays; /* the outputs, and then the operands */
    uint32_t count;
    weft_view length; /* as in wf_launch */
    uint64_t length_passed;
} wf_map_piece;

weft_status wf_map_launch(const wf_op *op, const wf_fusion *fusion, const wf_map_piece *piece);

#endif
