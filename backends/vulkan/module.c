/* Checks a module against Vulkan's rules for the features that the device has. A driver need not
 * report a broken rule. */
#include "backends/vulkan/capability.h"
#include "base/util.h"
#include "compiler/compiler.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { BOUND_WORD = 3, HEADER_WORDS = 5, FLOAT_WIDTHS = 3 };

/* Flags for each id. IS_EXTENDED marks the types, and their values, on which subgroup operations
 * need shaderSubgroupExtendedTypes. */
enum { IS_TYPE = 1, IS_EXTENDED = 2, IS_CONSTANT = 4 };

typedef struct survey {
    const wf_vk_adapter *adapter;
    uint8_t *ids;
    /* The execution mode for each width, or 0. */
    uint32_t denormals[FLOAT_WIDTHS], rounding[FLOAT_WIDTHS];
} survey;

static weft_status require(const wf_vk_adapter *a, bool present, const char *what) {
    return present ? WEFT_OK
                   : wf_fail(WEFT_ERROR_UNSUPPORTED, "%s lacks %s", a->properties.deviceName, what);
}

/* ---- Execution modes ---- */

static weft_status check_float_mode(survey *s, uint32_t mode, uint32_t width) {
    const VkPhysicalDeviceFloatControlsProperties *has = &s->adapter->float_controls;
#define WIDTHS(name)                                                                               \
    { has->shader##name##Float16, has->shader##name##Float32, has->shader##name##Float64 }
#define MODE(name, chosen)                                                                         \
    { (#name), chosen, SpvExecutionMode##name, WIDTHS(name) }
    const struct {
        const char *name;
        uint32_t *chosen;
        uint32_t number;
        VkBool32 by_width[FLOAT_WIDTHS];
    } modes[] = {MODE(SignedZeroInfNanPreserve, NULL), MODE(DenormPreserve, s->denormals),
                 MODE(DenormFlushToZero, s->denormals), MODE(RoundingModeRTE, s->rounding),
                 MODE(RoundingModeRTZ, s->rounding)};
    size_t column = wf_min(width / 32, FLOAT_WIDTHS - 1);
    for (size_t i = 0; i < WF_COUNT(modes); i++) {
        if (modes[i].number == mode && !modes[i].by_width[column]) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s lacks the mode %s for %u-bit floats",
                           s->adapter->properties.deviceName, modes[i].name, width);
        }
        if (modes[i].number == mode && modes[i].chosen) {
            modes[i].chosen[column] = mode;
        }
    }
    return WEFT_OK;
}

static bool differ(uint32_t a, uint32_t b) {
    return a && b && a != b;
}

static bool allows(VkShaderFloatControlsIndependence freedom, const uint32_t modes[FLOAT_WIDTHS]) {
    return freedom == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
           (!differ(modes[0], modes[2]) &&
            (freedom == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY ||
             (!differ(modes[0], modes[1]) && !differ(modes[1], modes[2]))));
}

static weft_status check_independence(const survey *s) {
    const wf_vk_adapter *a = s->adapter;
    WF_TRY(require(a, allows(a->float_controls.denormBehaviorIndependence, s->denormals),
                   "separate modes of denormals for these widths of float"));
    return require(a, allows(a->float_controls.roundingModeIndependence, s->rounding),
                   "separate modes of rounding for these widths of float");
}

static weft_status check_flow_mode(const wf_vk_adapter *a, uint32_t mode) {
    bool reconverges = false WF_VK_RECENT(|| a->reconvergence.shaderMaximalReconvergence);
    WF_TRY(
        require(a, mode != WF_MODE_MAXIMALLY_RECONVERGES || reconverges, "maximal reconvergence"));
    return require(a,
                   mode != SpvExecutionModeSubgroupUniformControlFlowKHR ||
                       a->uniform_flow.shaderSubgroupUniformControlFlow,
                   "subgroup-uniform control flow");
}

/* ---- Subgroup operations ---- */

static void note_id(const survey *s, const uint32_t *inst) {
    uint32_t op = *inst & SpvOpCodeMask;
    if (op == SpvOpTypeInt || op == SpvOpTypeFloat) {
        bool plain = inst[2] == 32 || (op == SpvOpTypeFloat && inst[2] == 64);
        s->ids[inst[1]] = IS_TYPE | (plain ? 0 : IS_EXTENDED);
    } else if (op == SpvOpTypeVector) {
        s->ids[inst[1]] = s->ids[inst[2]];
    } else if (op >= SpvOpConstant && *inst >> SpvWordCountShift >= 3 &&
               s->ids[inst[1]] & IS_TYPE) {
        bool constant = op == SpvOpConstant || op == SpvOpConstantNull;
        s->ids[inst[2]] = (s->ids[inst[1]] & IS_EXTENDED) | (constant ? IS_CONSTANT : 0);
    }
}

static weft_status check_subgroup_operation(const survey *s, const uint32_t *inst) {
    enum { RESULT = 2, VALUE = 4, LANE = 5, CLUSTER_SIZE = 6 };
    const wf_vk_adapter *a = s->adapter;
    uint32_t op = *inst & SpvOpCodeMask;
    bool extended = s->ids[inst[op == SpvOpGroupNonUniformAllEqual ? VALUE : RESULT]] & IS_EXTENDED;
    WF_TRY(require(a, !extended || a->subgroup_types.shaderSubgroupExtendedTypes,
                   "subgroup operations on 8-bit, 16-bit and 64-bit integers and 16-bit floats"));
    if (op == SpvOpGroupNonUniformBroadcast || op == SpvOpGroupNonUniformQuadBroadcast) {
        return require(a, s->ids[inst[LANE]] & IS_CONSTANT || a->dynamic_broadcast,
                       "broadcasts from a lane that is not a constant; use subgroupShuffle()");
    }
    bool clusters =
        op == SpvOpGroupNonUniformRotateKHR && *inst >> SpvWordCountShift > CLUSTER_SIZE;
    return require(a, !clusters WF_VK_RECENT(|| a->rotate.shaderSubgroupRotateClustered),
                   "clustered rotation");
}

/* ---- The module ---- */

static weft_status check_instruction(survey *s, const uint32_t *inst) {
    uint32_t op = *inst & SpvOpCodeMask;
    if (op == SpvOpCapability) {
        return wf_vk_check_capability(s->adapter, inst[1]);
    }
    if (op == SpvOpExecutionMode) {
        return *inst >> SpvWordCountShift == 4 ? check_float_mode(s, inst[2], inst[3])
                                               : check_flow_mode(s->adapter, inst[2]);
    }
    note_id(s, inst);
    bool subgroup = (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap) ||
                    op == SpvOpGroupNonUniformRotateKHR;
    return subgroup ? check_subgroup_operation(s, inst) : WEFT_OK;
}

static weft_status check_all(survey *s, const uint32_t *words, size_t count) {
    for (size_t at = HEADER_WORDS; at < count; at += words[at] >> SpvWordCountShift) {
        WF_VK_RECENT(WF_TRY(wf_vk_check_matrix(s->adapter, words, words + at));)
        WF_TRY(check_instruction(s, words + at));
    }
    return check_independence(s);
}

weft_status wf_vk_check_module(const wf_vk_adapter *adapter, const uint32_t *words, size_t count) {
    survey s = {.adapter = adapter, .ids = calloc(words[BOUND_WORD], sizeof *s.ids)};
    weft_status status = s.ids ? check_all(&s, words, count) : wf_out_of_memory();
    free(s.ids);
    return status;
}
