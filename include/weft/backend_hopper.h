/* The optional part of <weft/backend.h> that serves NVIDIA's Hopper and later chips.
 *
 * A backend needs none of this unless it takes CUDA C++ and either reports
 * WEFT_FEATURE_WARPGROUP_MATRIX or sets wf_target.dependent_launch. */
#ifndef WEFT_BACKEND_HOPPER_H
#define WEFT_BACKEND_HOPPER_H

#include <stdbool.h>
#include <stdint.h>

/* ---- Programmatic dependent launch ----
 *
 * Under wf_target.dependent_launch, generated code waits for the previous kernel before it touches
 * memory, so the backend may let a launch start before that kernel has ended. */

/* Only a launch of up to this many groups waits, and so only such a launch may start early. The
 * wait costs time in every group, which a larger grid would not win back. */
#define WF_MAX_EARLY_GROUPS 512
/* Only a launch of up to this many groups lets the next one start while it is still running. Groups
 * that are placed beside running ones spread unevenly, which can slow a long kernel down. */
#define WF_MAX_YIELDING_GROUPS 32

/* ---- Tensor copies (TMA) and clusters ----
 *
 * A kernel that makes tensor copies needs a tensor map (CUtensorMap) for each batch of matrices
 * that it reads. At each dispatch, the backend pads the block of arguments to a multiple of
 * WF_TENSOR_MAP_SIZE, and appends the maps. */

#define WF_MAX_TENSOR_MAPS 4
#define WF_TENSOR_MAP_SIZE 128

/* How to make one tensor map from a dispatch's arguments. */
typedef struct wf_tensor_map_source {
    uint32_t slot;      /* whose view holds the matrices */
    uint32_t box_lines; /* one copy moves this many lines of 128 bytes */
    uint32_t per_piece; /* the elements in 16 bytes */
    /* Offsets into the block of four uint32_t: the elements of a line, the lines of a matrix, and
     * the pitches of lines and of matrices, in elements. */
    uint32_t shape_at[4];
} wf_tensor_map_source;

typedef struct wf_hopper_calling {
    bool clustered; /* groups run in clusters of two along x; the core keeps the grid's x even */
    /* The kernel asks for data ahead while it waits. Whatever its grid, it waits, and lets the next
     * one start. */
    bool prefetches;
    uint32_t tensor_map_count;
    wf_tensor_map_source tensor_maps[WF_MAX_TENSOR_MAPS];
} wf_hopper_calling;

#endif
