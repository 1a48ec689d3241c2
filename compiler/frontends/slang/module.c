/* Gives Slang's module the names that its source has. */
#include "compiler/frontends/editor.h"
#include "compiler/frontends/slang/slang.h"

#include <string.h>

typedef struct finishing {
    const char *entry;
    bool collides;
} finishing;

static bool is_named(const wf_editor *module, uint32_t id, const char *prefix) {
    const uint32_t *name = wf_find_name(module, id);
    return name && strncmp((const char *)(name + 2), prefix, strlen(prefix)) == 0;
}

static uint64_t place_of(const wf_editor *module, const uint32_t *binding) {
    const uint32_t *set =
        wf_find_decoration(module, binding[1], WF_NO_MEMBER, SpvDecorationDescriptorSet);
    return (uint64_t)(set ? set[3] : 0) << 32 | binding[3];
}

static bool is_binding(const uint32_t *at) {
    return wf_opcode(at) == SpvOpDecorate && at[2] == SpvDecorationBinding;
}

static bool shares_binding(const wf_editor *module, const uint32_t *binding) {
    bool shares = false;
    WF_EACH_GLOBAL(module, other) {
        shares |= other < binding && is_binding(other) && other[3] == binding[3] &&
                  place_of(module, other) == place_of(module, binding);
    }
    return shares;
}

static void name_resource(wf_editor *module, const uint32_t *variable) {
    static const char *const scopes[] = {"entryPointParams.", "globalParams."};
    uint32_t *type_name = wf_find_name(module, wf_block_of(module, variable));
    if (type_name) { /* Many buffers share it. */
        wf_set_opcode(type_name, SpvOpNop);
    }
    for (size_t i = 0; i < WF_COUNT(scopes); i++) {
        if (is_named(module, variable[2], scopes[i])) {
            char *name = (char *)(wf_find_name(module, variable[2]) + 2);
            wf_add_name(module, variable[2], name + strlen(scopes[i]));
            wf_set_opcode(wf_find_name(module, variable[2]), SpvOpNop);
        }
    }
}

static weft_status prepare(wf_editor *module) {
    finishing *task = module->context;
    WF_EACH_GLOBAL(module, at) {
        if (is_binding(at)) {
            task->collides |= shares_binding(module, at);
            name_resource(module, module->definitions[at[1]]);
        } else if (wf_opcode(at) == SpvOpSource) {
            at[1] = SpvSourceLanguageUnknown; /* Older validators refuse Slang's number. */
        } else if (wf_opcode(at) == SpvOpMemberName && is_named(module, at[1], "_Array_")) {
            wf_set_opcode(at, SpvOpNop); /* of a wrapper that Slang added */
        }
    }
    return WEFT_OK;
}

/* The entry point gets the name that was asked for, with its generic arguments. */
static void rewrite(wf_editor *module, uint32_t *at, wf_bytes *code) {
    const finishing *task = module->context;
    if (wf_opcode(at) == SpvOpEntryPoint) {
        const uint32_t *interface = at + 4 + strlen((const char *)(at + 3)) / sizeof *at;
        size_t start = code->size;
        WF_EMIT(code, SpvOpEntryPoint, at[1], at[2]);
        wf_extend_instruction(code, start, task->entry, strlen(task->entry) + 1);
        wf_extend_instruction(code, start, interface,
                              (size_t)(at + wf_length(at) - interface) * sizeof *at);
        wf_set_opcode(at, SpvOpNop);
    }
    wf_define_hlsl_operation(module, at, code);
}

weft_status wf_slang_finish_module(wf_bytes *compiled, const char *entry, wf_bytes *spirv,
                                   bool *collides) {
    finishing task = {entry, false};
    weft_status status = wf_edit_module(compiled, (wf_edits){prepare, rewrite, &task}, spirv);
    *collides = task.collides;
    return status;
}
