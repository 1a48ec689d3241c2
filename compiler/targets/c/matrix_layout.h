/* How the elements of a cooperative matrix are distributed over the lanes of a subgroup, and which
 * matrix unit multiplies it. */
#ifndef WEFT_COMPILER_C_MATRIX_LAYOUT_H
#define WEFT_COMPILER_C_MATRIX_LAYOUT_H

#include "compiler/compiler.h"

/* As SPIR-V numbers them. */
typedef enum wf_matrix_use { WF_MATRIX_A, WF_MATRIX_B, WF_MATRIX_SUM } wf_matrix_use;

typedef enum wf_matrix_unit {
    WF_UNIT_NONE,
    WF_UNIT_MMA,        /* NVIDIA, from sm_75 */
    WF_UNIT_MFMA,       /* AMD's CDNA */
    WF_UNIT_WMMA,       /* AMD's RDNA 3 */
    WF_UNIT_WMMA_GFX12, /* AMD's RDNA 4 */
    WF_UNIT_DPAS,       /* Intel's XMX, from Xe-HPG on */
} wf_matrix_unit;

/* A matrix is a set of lines, either its rows or its columns, and is tiled by blocks. In each block
 * a lane holds a run of elements from one line. A lane's elements are listed run by run, going
 * across the lines first. */
typedef struct wf_matrix_layout {
    wf_matrix_unit unit; /* that takes this layout */
    bool lines_are_columns;
    uint32_t line_count, line_length;
    uint32_t block_lines, lanes_per_line; /* lane / lanes_per_line % block_lines is its line */
    uint32_t groups, lanes_per_group;     /* lane / lanes_per_group % groups is its group */
    uint32_t run;
    uint32_t group_step, element_step; /* along the line */
} wf_matrix_layout;

typedef struct wf_matrix_position {
    uint32_t line, along;
} wf_matrix_position;

/* The product that one instruction makes. */
typedef struct wf_matrix_tile {
    uint32_t m, n, k;
} wf_matrix_tile;

/* For elements of `width` bits. The sides are multiples of 8. */
wf_matrix_layout wf_matrix_layout_for(const wf_target *target, wf_matrix_use use, uint32_t width,
                                      uint32_t rows, uint32_t columns);
/* For factors of `width` bits. */
wf_matrix_tile wf_matrix_tile_for(const wf_target *target, uint32_t width);

/* Whether the target's unit multiplies factors of a type: f16, bf16, i8 or u8. */
bool wf_unit_takes(const wf_target *target, weft_type factor);

/* How many elements each lane holds. */
uint32_t wf_matrix_length(const wf_matrix_layout *layout);
/* An element's position in the matrix is its lane's position plus its position within the lane. */
wf_matrix_position wf_lane_position(const wf_matrix_layout *layout, uint32_t lane);
wf_matrix_position wf_element_position(const wf_matrix_layout *layout, uint32_t element);

#endif
