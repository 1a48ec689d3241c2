/* The control-flow graph and its dominator tree. */
#ifndef WEFT_COMPILER_IR_CFG_H
#define WEFT_COMPILER_IR_CFG_H

#include "compiler/ir/ir.h"

typedef struct wf_basic_block {
    wf_inst *label, *end;
    struct wf_basic_block **predecessors; /* each once, in the order of blocks */
    uint32_t predecessor_count;
    /* The immediate dominator. It is null for the first block, and the first block for one that is
     * not reached. */
    struct wf_basic_block *dominator;
    struct wf_basic_block *first_child, *next_sibling; /* in the dominator tree */
    uint32_t depth;
    bool reached;
} wf_basic_block;

typedef struct wf_cfg {
    wf_basic_block *blocks; /* in the order of the body */
    uint32_t count;
    wf_basic_block **of_label; /* by id */
} wf_cfg;

/* The result holds until blocks or branches change. */
wf_cfg wf_build_cfg(wf_ir *ir);
/* By id, the number of the block that holds each instruction of the body, counted from 1. */
uint32_t *wf_number_blocks(wf_ir *ir);

/* A table by id whose entries, once set in a block, hold for the blocks that it dominates. */
typedef struct wf_scopes {
    uint64_t *values;
    struct wf_change *changes, *spare;
    uint32_t depth;
} wf_scopes;

/* The block after `current` in a preorder walk of the dominator tree, or null. The walk takes a
 * block's forward predecessors before it, and undoes what was set in the blocks that it leaves. */
wf_basic_block *wf_next_dominated(wf_basic_block *current, wf_scopes *scopes);
void wf_set_in_scope(wf_ir *ir, wf_scopes *scopes, wf_id id, uint64_t value);

#endif
