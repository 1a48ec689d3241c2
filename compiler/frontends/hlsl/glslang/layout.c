/* Lays blocks out as DXC does for Vulkan: std140 for constant buffers and std430 for the rest,
 * except that a vector needs only its scalar's alignment, so long as it crosses no 16-byte
 * boundary. glslang applies that exception to offsets but not to sizes, and versions of it differ.
 * Unity's structured buffers are packed instead, with every part aligned to its scalars.
 */
#include "compiler/frontends/hlsl/module.h"

#include "base/util.h"
#include "compiler/frontends/hlsl/glslang/rewrite.h"

enum { ROW = 16 };

typedef struct extent {
    uint32_t size, alignment;
} extent;

typedef struct layout {
    const wf_editor *module;
    uint32_t least_alignment; /* of arrays, matrices and structs */
    bool packed;
    bool stride_changed; /* of a structured buffer */
} layout;

static uint32_t round_up(uint32_t value, uint32_t multiple) {
    return (uint32_t)wf_round_up(value, wf_max(multiple, 1));
}

static uint32_t aggregate_alignment(const layout *rules, uint32_t alignment) {
    return (uint32_t)wf_max(alignment, rules->least_alignment);
}

/* Sets a decoration's value, and returns whether that changed it. */
static bool set(const layout *rules, uint32_t id, uint32_t member, SpvDecoration kind,
                uint32_t value) {
    uint32_t *decoration = wf_find_decoration(rules->module, id, member, kind);
    uint32_t *stated = decoration ? decoration + wf_length(decoration) - 1 : &value;
    bool changed = *stated != value;
    *stated = value;
    return changed;
}

static extent vector_extent(const layout *rules, uint32_t scalar_size, uint32_t count) {
    return (extent){scalar_size * count, scalar_size * (rules->packed ? 1
                                                        : count == 3  ? 4
                                                                      : count)};
}

static extent lay_out_struct(layout *rules, const uint32_t *type, bool keep_offsets);

/* `owner` and `member` say where a matrix's decorations are. */
static extent lay_out(layout *rules, uint32_t id, uint32_t owner, uint32_t member) {
    uint32_t *const *definitions = rules->module->definitions;
    const uint32_t *type = definitions[id];
    switch (wf_opcode(type)) {
    case SpvOpTypeVector:
        return vector_extent(rules, lay_out(rules, type[2], owner, member).size, type[3]);
    case SpvOpTypeMatrix: {
        const uint32_t *column = definitions[type[2]];
        bool by_rows = wf_find_decoration(rules->module, owner, member, SpvDecorationRowMajor);
        extent line =
            vector_extent(rules, definitions[column[2]][2] / 8, by_rows ? type[3] : column[3]);
        uint32_t alignment = aggregate_alignment(rules, line.alignment);
        uint32_t stride = round_up(line.size, alignment);
        set(rules, owner, member, SpvDecorationMatrixStride, stride);
        return (extent){stride * (by_rows ? column[3] : type[3]), alignment};
    }
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: {
        bool sized = wf_opcode(type) == SpvOpTypeArray;
        extent element = lay_out(rules, type[2], owner, member);
        uint32_t alignment = aggregate_alignment(rules, element.alignment);
        uint32_t stride = round_up(element.size, alignment);
        rules->stride_changed |=
            set(rules, id, WF_NO_MEMBER, SpvDecorationArrayStride, stride) && !sized;
        return (extent){sized ? stride * definitions[type[3]][3] : 0, alignment};
    }
    case SpvOpTypeStruct:
        return lay_out_struct(rules, type, false);
    default:
        return vector_extent(rules, type[2] / 8, 1);
    }
}

static extent lay_out_struct(layout *rules, const uint32_t *type, bool keep_offsets) {
    extent whole = {0, aggregate_alignment(rules, 1)};
    for (uint32_t member = 0; member + 2 < wf_length(type); member++) {
        const uint32_t *member_type = rules->module->definitions[type[2 + member]];
        extent part = lay_out(rules, member_type[1], type[1], member);
        uint32_t offset = round_up(whole.size, part.alignment);
        if (wf_opcode(member_type) == SpvOpTypeVector && !rules->packed) {
            offset = round_up(whole.size, part.size / member_type[3]);
            offset = offset % ROW + part.size > ROW ? round_up(offset, ROW) : offset;
        }
        if (!keep_offsets) {
            set(rules, type[1], member, SpvDecorationOffset, offset);
        }
        whole = (extent){offset + part.size, (uint32_t)wf_max(whole.alignment, part.alignment)};
    }
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}

static const wf_hlsl_resource *find_resource(const wf_hlsl *hlsl, uint32_t variable) {
    WF_EACH_RESOURCE(hlsl, resource) {
        if (resource->variable == variable) {
            return resource;
        }
    }
    return NULL;
}

/* glslang loses the order of the matrices in push constants and in arrays of ConstantBuffer<T>.
 * SPIR-V's rows are HLSL's columns. */
static void restore_matrix_order(const wf_editor *module, uint32_t block, const wf_token *name) {
    const wf_token *type = name && name->declaration ? name->declaration->type : NULL;
    if (!type || type->instead) { /* a cbuffer, as written or as rewritten */
        return;
    }
    type = wf_plain_type(wf_token_is(type, "ConstantBuffer") ? name - 2 : type);
    const wf_hlsl_decl *member = wf_declares(type, WF_DECLARES_STRUCT) ? type->declaration : NULL;
    for (uint32_t index = 0; member; member = member->next) {
        if (member->scope != type->declaration || member->kind != WF_DECLARES_VARIABLE ||
            wf_find_qualifier(member, "static")) {
            continue;
        }
        bool by_rows = wf_is_row_major(member);
        uint32_t *wrong = wf_find_decoration(
            module, block, index++, by_rows ? SpvDecorationRowMajor : SpvDecorationColMajor);
        if (wrong) {
            wrong[3] = by_rows ? SpvDecorationColMajor : SpvDecorationRowMajor;
        }
    }
}

weft_status wf_hlsl_lay_out(const wf_hlsl *hlsl, wf_editor *module) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) != SpvOpVariable ||
            (at[3] != SpvStorageClassUniform && at[3] != SpvStorageClassStorageBuffer &&
             at[3] != SpvStorageClassPushConstant)) {
            continue;
        }
        uint32_t block = wf_block_of(module, at);
        bool constant_buffer = at[3] == SpvStorageClassUniform &&
                               wf_find_decoration(module, block, WF_NO_MEMBER, SpvDecorationBlock);
        layout rules = {.module = module, .least_alignment = constant_buffer ? ROW : 1};
        rules.packed =
            hlsl->is_for_unity && !constant_buffer && at[3] != SpvStorageClassPushConstant;
        const wf_hlsl_resource *resource = find_resource(hlsl, at[2]);
        restore_matrix_order(module, block, resource ? resource->token : hlsl->push_constants);
        lay_out_struct(&rules, module->definitions[block], resource && resource->hand_packed);
        if (rules.stride_changed && hlsl->asks_stride) {
            return wf_fail(
                WEFT_ERROR_UNSUPPORTED,
                "%s glslang would give a wrong stride for %s, or " WF_INSTALL_DXC,
                hlsl->asks_stride,
                rules.packed
                    ? "a packed struct or vector; pass the count as a uniform"
                    : "a struct in which a vector follows a scalar; put its vectors first");
        }
    }
    return WEFT_OK;
}
