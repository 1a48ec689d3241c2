/* The passes, in the order that they run. */
#ifndef WEFT_COMPILER_PASSES_H
#define WEFT_COMPILER_PASSES_H

#include "compiler/frontends/spirv/reader.h"

/* ---- Towards SSA form with no dead code ---- */

/* Folds constants and prunes what they rule out. Returns whether a phi or a branch changed, so that
 * another round may find more. */
bool wf_simplify(wf_ir *ir);
/* Makes a block's terminator a plain branch. */
void wf_become_branch(wf_inst *terminator, wf_id target);
/* Turns scalar, vector and pointer variables into SSA values. Needs wf_simplify() first. */
void wf_promote_variables(wf_ir *ir);
/* Makes a constant table of each variable that only ever holds one constant. */
void wf_find_tables(wf_ir *ir);
void wf_remove_dead_code(wf_ir *ir);

/* The variable that a pointer leads into, or null if that is not evident. */
wf_inst *wf_root_variable(const wf_ir *ir, wf_id pointer);

typedef struct wf_block {
    wf_inst *label, *end;
    struct wf_block **predecessors; /* each once, in the order of blocks */
    uint32_t predecessor_count;
    struct wf_block *dominator; /* null for the first block, which stands in for unreached ones' */
    struct wf_block *first_child, *next_sibling;
    uint32_t depth; /* in the tree of dominators */
    bool reached;
} wf_block;

typedef struct wf_flow {
    wf_block *blocks;
    uint32_t count;
    wf_block **of_label; /* by id */
} wf_flow;

wf_flow wf_analyse_flow(wf_ir *ir);

/* Values by id that hold for the blocks that the current one dominates. */
typedef struct wf_scopes {
    uint64_t *values;
    struct wf_change *changes, *spare;
    uint32_t depth;
} wf_scopes;

/* The block after `current` in a walk down the tree of dominators, or null. The walk takes a
 * block's forward predecessors before it, and undoes what was set in the blocks that it leaves. */
wf_block *wf_next_dominated(wf_block *current, wf_scopes *scopes);
void wf_set_in_scope(wf_ir *ir, wf_scopes *scopes, wf_id id, uint64_t value);

/* ---- Buffers ---- */

/* One of the buffers that an access may go to. */
typedef struct wf_choice {
    uint32_t slot;
    wf_id base, condition;
} wf_choice;

/* Replaces an access by a guarded one for each choice. */
void wf_split_access(wf_ir *ir, wf_inst *place, const wf_choice *choices, uint32_t count);
/* The WEFT_ACCESS_ bits of a place's user. */
uint32_t wf_place_access(const wf_inst *place);
bool wf_is_buffer_place(const wf_ir *ir, const wf_inst *inst);
void wf_resolve_variable_pointers(const wf_reader *reader);
/* Fills in the IR's slots, and makes places refer to them. */
void wf_assign_slots(const wf_reader *reader, const wf_reflection *reflection);

/* ---- Bounds ---- */

/* An operand that indexes something of a declared length, or of none for 0. */
typedef struct wf_index {
    uint32_t arg, length;
} wf_index;

/* Returns how many `inst` has. */
uint32_t wf_indices_of(const wf_ir *ir, const wf_inst *inst, wf_index indices[WF_MAX_TERMS]);
/* A power of two that divides a scalar integer, whatever its value. */
uint32_t wf_divisor_of(const wf_ir *ir, wf_id value);
/* For each instruction by id, a bit for each of those indices that is always below its length. */
const uint32_t *wf_prove_indices(wf_ir *ir);

/* Adds to `shape` what the plain variant assumes for this place. */
void wf_shape_place(const wf_ir *ir, const wf_inst *inst, bool checked, wf_view_shape *shape);
/* Applies all that depends on views: bounds checks, array lengths and shifts. */
void wf_apply_views(wf_ir *ir, bool checked, unsigned variant, const wf_calling *calling);

/* ---- Results ---- */

/* A SPIR-V capability that code needs, and what a device needs for it. */
typedef struct wf_need {
    uint32_t capability;
    uint32_t core_version; /* that took the extension in, or 0 */
    weft_features features;
    const char *extension; /* null if none is needed from SPIR-V 1.3 on */
} wf_need;

#define WF_MAX_NEEDS 64

/* The feature that arithmetic on an 8- or 16-bit scalar or vector type needs; else 0. */
weft_features wf_small_type_feature(const wf_ir *ir, wf_id type);
/* Returns their count. Small types outside `arithmetic` are only stored and converted. */
uint32_t wf_find_needs(const wf_ir *ir, weft_features arithmetic, wf_need needs[WF_MAX_NEEDS]);

/* Memory for a reflection, zeroed and never null, which outlives the IR. */
typedef struct wf_kept {
    struct wf_kept *next;
    uint64_t data[];
} wf_kept;

/* Fills in the resources, push members and constants. */
void wf_reflect(wf_reader *reader, wf_reflection *reflection, wf_kept **kept);

#endif
