/* Finishes a module that was written for OpenGL.
 *
 * Under its relaxed rules, glslang gathers the plain uniforms in one block, and the atomic counters
 * of each binding in another. It drops their initial values, bindings and offsets. */
#include "compiler/frontends/editor.h"
#include "compiler/frontends/glsl/engines.h"
#include "compiler/frontends/signature.h"

#include <stdlib.h>
#include <string.h>

#define UNIFORM_BLOCK "gl_DefaultUniformBlock"
#define COUNTER_BLOCK "gl_AtomicCounterBlock_" /* and its binding */

/* Each of these has its own range of bindings in OpenGL. The earlier keeps a contested number. */
typedef enum kind { STORAGE_BLOCK, STORAGE_IMAGE, UNIFORMS, TEXTURE, COUNTERS } kind;

typedef struct resource {
    uint32_t *binding; /* its decoration */
    uint32_t set;
    kind kind;
    const wf_opengl_declaration *declaration; /* null for a block that glslang made */
    bool waits;                               /* for a free binding */
} resource;

typedef struct finishing {
    const wf_opengl *opengl;
    wf_bytes resources, note;
    uint32_t push_variable; /* the block of plain uniforms, if it fits; else 0 */
    uint8_t defaults[WEFT_MAX_PUSH_SIZE];
} finishing;

static const char *name_of(const wf_editor *module, uint32_t id) {
    const uint32_t *name = wf_find_name(module, id);
    return name ? (const char *)(name + 2) : "";
}

static const char *member_name(const wf_editor *module, uint32_t block, uint32_t member) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpMemberName && at[1] == block && at[2] == member) {
            return (const char *)(at + 3);
        }
    }
    return "";
}

static const wf_opengl_declaration *find_declaration(const wf_editor *module, const char *name) {
    const finishing *task = module->context;
    WF_EACH_DECLARATION(task->opengl, each) {
        if (wf_token_is(each->name, name)) {
            return each;
        }
    }
    return NULL;
}

/* Its value, or 0. */
static uint32_t decoration(const wf_editor *module, uint32_t id, uint32_t member,
                           SpvDecoration which) {
    const uint32_t *found = wf_find_decoration(module, id, member, which);
    return found ? found[wf_length(found) - 1] : 0;
}

/* ---- Plain uniforms ---- */

/* Stores a constant, unless it is null, among the defaults. Returns where the type ends. */
static uint64_t place(const wf_editor *module, uint32_t id, const uint32_t *value, uint64_t offset,
                      uint32_t matrix_stride) {
    finishing *task = module->context;
    const uint32_t *type = module->definitions[id];
    uint32_t op = wf_opcode(type);
    if (op == SpvOpTypeInt || op == SpvOpTypeFloat) {
        const uint32_t truth = value && wf_opcode(value) == SpvOpConstantTrue, size = type[2] / 8;
        if (value && (truth || wf_opcode(value) == SpvOpConstant) &&
            offset + size <= sizeof task->defaults) {
            memcpy(task->defaults + offset, truth ? &truth : value + 3, size);
        }
        return offset + size;
    }
    uint32_t count = op == SpvOpTypeStruct  ? wf_length(type) - 2
                     : op == SpvOpTypeArray ? module->definitions[type[3]][3]
                     : op == SpvOpTypeVector || op == SpvOpTypeMatrix ? type[3]
                                                                      : 0;
    bool has_parts = value && wf_opcode(value) == SpvOpConstantComposite;
    uint64_t end = UINT32_MAX; /* if it has no size */
    for (uint32_t n = has_parts || !count ? 0 : count - 1; n < count; n++) {
        const uint32_t *part =
            has_parts && n + 3 < wf_length(value) ? module->definitions[value[3 + n]] : NULL;
        if (op == SpvOpTypeStruct) {
            end = place(module, type[2 + n], part,
                        offset + decoration(module, id, n, SpvDecorationOffset),
                        decoration(module, id, n, SpvDecorationMatrixStride));
            continue;
        }
        uint64_t stride = op == SpvOpTypeVector ? module->definitions[type[2]][2] / 8
                          : op == SpvOpTypeMatrix
                              ? matrix_stride
                              : decoration(module, id, WF_NO_MEMBER, SpvDecorationArrayStride);
        end = place(module, type[2], part, offset + n * stride, matrix_stride);
    }
    return end;
}

/* What the variable for a uniform's initializer is set to, if that is a constant. */
static const uint32_t *initial_value(const wf_editor *module, const char *uniform) {
    size_t prefix = strlen(WF_DEFAULT_PREFIX);
    uint32_t variable = 0, value = 0;
    for (const uint32_t *at = module->first; at < module->end && !value; at += wf_length(at)) {
        const char *name = wf_opcode(at) == SpvOpName ? (const char *)(at + 2) : "";
        if (strncmp(name, WF_DEFAULT_PREFIX, prefix) == 0 && strcmp(name + prefix, uniform) == 0) {
            variable = at[1];
        } else if (wf_opcode(at) == SpvOpStore && at[1] == variable) {
            value = at[2];
        } else if (wf_opcode(at) == SpvOpVariable && at[2] == variable && wf_length(at) > 4) {
            value = at[4];
        }
    }
    const uint32_t *found = value ? module->definitions[value] : NULL;
    return found && wf_opcode(found) >= SpvOpConstantTrue && wf_opcode(found) <= SpvOpConstantNull
               ? found
               : NULL;
}

static weft_status gather_defaults(const wf_editor *module, uint32_t block, bool pushed) {
    const uint32_t *type = module->definitions[block];
    for (uint32_t n = 0; n + 2 < wf_length(type); n++) {
        const char *name = member_name(module, block, n);
        const wf_opengl_declaration *declared = find_declaration(module, name);
        if (!declared || !declared->has_initializer) {
            continue;
        }
        const uint32_t *value = initial_value(module, name);
        if (!value) {
            return wf_fail_at(WEFT_ERROR_COMPILE, declared->name,
                              "its initializer must be a constant");
        }
        if (!pushed) {
            return wf_fail_at(WEFT_ERROR_UNSUPPORTED, declared->name,
                              "plain uniforms can have initializers only if they take at most %d "
                              "bytes, and there are no push constants; make this one `const`",
                              WEFT_MAX_PUSH_SIZE);
        }
        place(module, type[2 + n], value, decoration(module, block, n, SpvDecorationOffset),
              decoration(module, block, n, SpvDecorationMatrixStride));
    }
    return WEFT_OK;
}

static uint32_t push_pointer(wf_editor *module, uint32_t pointer) {
    WF_EMIT(&module->globals, SpvOpTypePointer, module->bound, SpvStorageClassPushConstant,
            module->definitions[pointer][3]);
    return module->bound++;
}

/* Makes the block the push constants, if it can be. */
static weft_status push_uniforms(wf_editor *module, uint32_t *variable) {
    finishing *task = module->context;
    uint32_t block = wf_block_of(module, variable);
    uint64_t size = place(module, block, NULL, 0, 0);
    bool fits = size <= WEFT_MAX_PUSH_SIZE;
    WF_EACH_GLOBAL(module, at) {
        fits &= wf_opcode(at) != SpvOpVariable || at[3] != SpvStorageClassPushConstant;
    }
    WF_TRY(gather_defaults(module, block, fits));
    if (!fits) {
        return WEFT_OK;
    }
    task->push_variable = variable[2];
    uint32_t pointer = push_pointer(module, variable[1]);
    WF_EMIT(&module->globals, SpvOpVariable, pointer, variable[2], SpvStorageClassPushConstant);
    wf_set_opcode(variable, SpvOpNop);
    wf_bytes_printf(&task->note, WF_DEFAULTS_NOTE);
    for (size_t n = 0; n < size; n++) {
        wf_bytes_printf(&task->note, "%02x", task->defaults[n]);
    }
    return wf_bytes_status(&task->note);
}

/* ---- Atomic counters ---- */

static weft_status read_offset(wf_token *first, uint32_t *offset) {
    wf_bytes text = {0};
    bool has_names = false;
    for (const wf_token *token = first, *end = wf_expression_end(first); token < end; token++) {
        wf_bytes_printf(&text, "%.*s ", WF_SPELLING(token));
        has_names |= token->kind == WF_TOKEN_WORD;
    }
    int64_t value = 0;
    bool known = !has_names && text.data && wf_evaluate(text.data, &value) == WEFT_OK;
    wf_bytes_free(&text);
    *offset = (uint32_t)value;
    return known && value >= 0 && value < 1 << 30 && value % 4 == 0
               ? WEFT_OK
               : wf_fail_at(WEFT_ERROR_COMPILE, first,
                            "write a counter's offset as a number that 4 divides");
}

/* Puts each at its offset, or after the one before, and gives the buffer its name. */
static weft_status place_counters(wf_editor *module, const uint32_t *variable) {
    uint32_t block = wf_block_of(module, variable), offset = 0;
    const uint32_t *type = module->definitions[block];
    for (uint32_t n = 0; n + 2 < wf_length(type); n++) {
        const char *name = member_name(module, block, n);
        const wf_opengl_declaration *declared = find_declaration(module, name);
        WF_TRY(declared && declared->offset ? read_offset(declared->offset, &offset) : WEFT_OK);
        wf_find_decoration(module, block, n, SpvDecorationOffset)[4] = offset;
        offset = (uint32_t)place(module, type[2 + n], NULL, offset, 0);
        wf_add_name(module, variable[2], name);
    }
    return WEFT_OK;
}

/* ---- Bindings ---- */

static kind kind_of(const wf_editor *module, const uint32_t *variable) {
    const uint32_t *type = module->definitions[wf_block_of(module, variable)];
    if (variable[3] == SpvStorageClassUniformConstant) {
        return wf_opcode(type) == SpvOpTypeImage && type[7] == 2 ? STORAGE_IMAGE : TEXTURE;
    }
    if (strncmp(name_of(module, type[1]), COUNTER_BLOCK, strlen(COUNTER_BLOCK)) == 0) {
        return COUNTERS;
    }
    return variable[3] == SpvStorageClassUniform ? UNIFORMS : STORAGE_BLOCK;
}

static weft_status add_resource(wf_editor *module, uint32_t *binding) {
    finishing *task = module->context;
    uint32_t *variable = module->definitions[binding[1]];
    const char *block = name_of(module, wf_block_of(module, variable));
    resource added = {
        binding, decoration(module, binding[1], WF_NO_MEMBER, SpvDecorationDescriptorSet),
        kind_of(module, variable),
        find_declaration(module, *block ? block : name_of(module, binding[1])), false};
    added.waits = added.declaration && !added.declaration->has_binding;
    if (strcmp(block, UNIFORM_BLOCK) == 0) {
        WF_TRY(push_uniforms(module, variable));
        added.waits = true;
    }
    if (added.kind == COUNTERS) {
        binding[3] = (uint32_t)strtoul(block + strlen(COUNTER_BLOCK), NULL, 10);
        WF_TRY(place_counters(module, variable));
    }
    if (binding[1] != task->push_variable) {
        wf_bytes_append(&task->resources, &added, sizeof added);
    }
    return wf_bytes_status(&task->resources);
}

/* Whether a resource of a kind before `end` has the binding of `wanted`. */
static bool is_taken(const resource *all, size_t count, const resource *wanted, kind end) {
    for (const resource *other = all; other < all + count; other++) {
        if (!other->waits && other->kind < end && other->set == wanted->set &&
            other->binding[3] == wanted->binding[3]) {
            return true;
        }
    }
    return false;
}

static void take_free_bindings(resource *all, size_t count,
                               const wf_opengl_declaration *declaration) {
    for (resource *each = all; each < all + count; each++) {
        if (each->waits && each->declaration == declaration) {
            each->binding[3] = 0;
            while (is_taken(all, count, each, COUNTERS + 1)) {
                each->binding[3]++;
            }
            each->waits = false;
        }
    }
}

static weft_status prepare(wf_editor *module) {
    finishing *task = module->context;
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpDecorate && at[2] == SpvDecorationBinding) {
            WF_TRY(add_resource(module, at));
        }
    }
    resource *all = (resource *)task->resources.data;
    size_t count = task->resources.size / sizeof *all;
    for (size_t i = 0; i < count; i++) {
        bool apart = !task->opengl->is_for_vulkan || all[i].kind == COUNTERS;
        all[i].waits |= apart && is_taken(all, count, &all[i], all[i].kind);
    }
    if (count) {
        WF_EACH_DECLARATION(task->opengl, each) {
            take_free_bindings(all, count, each);
        }
        take_free_bindings(all, count, NULL);
    }
    return WEFT_OK;
}

static void rewrite(wf_editor *module, uint32_t *at, wf_bytes *code) {
    finishing *task = module->context;
    uint32_t op = wf_opcode(at);
    if (task->note.size && (op == SpvOpDecorate || op == SpvOpMemberDecorate)) {
        size_t start = code->size;
        wf_emit_words(code, SpvOpModuleProcessed, at, 0);
        wf_extend_instruction(code, start, task->note.data, task->note.size + 1);
        wf_bytes_truncate(&task->note, 0);
    }
    if (op == SpvOpDecorate && at[1] == task->push_variable) {
        wf_set_opcode(at, SpvOpNop);
    } else if (op == SpvOpAccessChain && at[3] == task->push_variable) {
        at[1] = push_pointer(module, at[1]);
    }
}

weft_status wf_finish_opengl_module(wf_opengl *opengl, wf_bytes *compiled, wf_bytes *spirv) {
    finishing task = {.opengl = opengl};
    weft_status status = wf_edit_module(compiled, (wf_edits){prepare, rewrite, &task}, spirv);
    wf_bytes_free(&task.resources);
    wf_bytes_free(&task.note);
    return status;
}
