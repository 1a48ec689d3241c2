/* Facts about an IR that passes and targets ask for. None of these changes the code. */
#ifndef WEFT_COMPILER_ANALYSIS_H
#define WEFT_COMPILER_ANALYSIS_H

#include "compiler/ir/build.h"

/* ---- ranges.c ---- */

/* An operand that indexes something of a declared length, or of no known length for 0. */
typedef struct wf_index {
    uint32_t arg, length;
} wf_index;

/* Lists the indices among the operands of `inst`, and returns their count. */
uint32_t wf_indices_of(const wf_ir *ir, const wf_inst *inst, wf_index indices[WF_MAX_TERMS]);
/* For each instruction by id, a bit for each of those indices that is always below its length. */
const uint32_t *wf_prove_indices(wf_ir *ir);
/* A power of two that divides a scalar integer, whatever its value. */
uint32_t wf_divisor_of(const wf_ir *ir, wf_id value);

/* ---- trip_count.c ---- */

#define WF_MAX_TRIPS 1024
#define WF_UNKNOWN_TRIPS UINT32_MAX

/* How often the body of a loop that tests first, as `for` does, runs if it takes no other exit.
 * `merge` is its OpLoopMerge. Any count above WF_MAX_TRIPS is given as WF_MAX_TRIPS + 1. */
uint32_t wf_trip_count(const wf_ir *ir, const wf_inst *merge);
/* For each OpLoopMerge by id, an estimate of the trip count that a driver's compiler might find. It
 * is no bound, and serves only to judge hints where wf_trip_count() has no answer. */
const uint32_t *wf_estimate_trip_counts(wf_ir *ir);

/* ---- capabilities.c ---- */

/* A SPIR-V capability, and what a device needs for it. */
typedef struct wf_capability {
    uint32_t number;
    uint32_t core_version; /* the first version of SPIR-V that needs no extension for it, or 0 */
    weft_features features;
    const char *extension; /* null if none is needed from SPIR-V 1.3 on */
} wf_capability;

#define WF_MAX_CAPABILITIES 64
#define WF_SMALL_TYPES (WEFT_FEATURE_INT8 | WEFT_FEATURE_INT16 | WEFT_FEATURE_FLOAT16)

/* Lists the capabilities that the code needs, and returns their count. The first is Shader, with
 * the features that no other stands for. Small types outside `arithmetic` count as only stored. */
uint32_t wf_find_capabilities(const wf_ir *ir, weft_features arithmetic,
                              wf_capability needs[WF_MAX_CAPABILITIES]);
/* Null for a capability that needs neither a feature nor an extension. */
const wf_capability *wf_describe_capability(uint32_t number);
/* The feature that arithmetic on an 8- or 16-bit scalar or vector type needs; else 0. */
weft_features wf_small_type_feature(const wf_ir *ir, wf_id type);

#endif
