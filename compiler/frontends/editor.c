#include "compiler/frontends/editor.h"

#include <stdlib.h>
#include <string.h>

void wf_emit_words(wf_bytes *section, SpvOp opcode, const uint32_t *operands, size_t count) {
    uint32_t head = (uint32_t)(count + 1) << SpvWordCountShift | opcode;
    wf_bytes_append(section, &head, sizeof head);
    wf_bytes_append(section, operands, count * sizeof *operands);
}

void wf_extend_instruction(wf_bytes *section, size_t start, const void *data, size_t size) {
    size_t padded = wf_round_up(size, sizeof(uint32_t));
    char *added = wf_bytes_extend(section, padded);
    if (added) {
        memcpy(added, data, size);
        *(uint32_t *)(section->data + start) += (uint32_t)(padded / sizeof(uint32_t))
                                                << SpvWordCountShift;
    }
}

void wf_add_name(wf_editor *module, uint32_t id, const char *name) {
    size_t start = module->names.size;
    WF_EMIT(&module->names, SpvOpName, id);
    wf_extend_instruction(&module->names, start, name, strlen(name) + 1);
}

uint32_t *wf_find_name(const wf_editor *module, uint32_t id) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpName && at[1] == id && at[2]) {
            return at;
        }
    }
    return NULL;
}

uint32_t *wf_find_decoration(const wf_editor *module, uint32_t id, uint32_t member,
                             SpvDecoration decoration) {
    WF_EACH_GLOBAL(module, at) {
        if (member == WF_NO_MEMBER
                ? wf_opcode(at) == SpvOpDecorate && at[1] == id && at[2] == decoration
                : wf_opcode(at) == SpvOpMemberDecorate && at[1] == id && at[2] == member &&
                      at[3] == decoration) {
            return at;
        }
    }
    return NULL;
}

uint32_t wf_block_of(const wf_editor *module, const uint32_t *variable) {
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    while (wf_opcode(type) == SpvOpTypeArray || wf_opcode(type) == SpvOpTypeRuntimeArray) {
        type = module->definitions[type[2]];
    }
    return type[1];
}

/* A remainder has the dividend's sign. Vulkan leaves OpSRem of negative numbers undefined. */
static void expand_remainder(wf_editor *module, uint32_t *at, wf_bytes *code) {
    uint32_t quotient = module->bound++;
    WF_EMIT(code, SpvOpSDiv, at[1], quotient, at[3], at[4]);
    WF_EMIT(code, SpvOpIMul, at[1], module->bound, quotient, at[4]);
    wf_set_opcode(at, SpvOpISub);
    at[4] = module->bound++;
}

void wf_define_hlsl_operation(wf_editor *module, uint32_t *at, wf_bytes *code) {
    if (wf_opcode(at) == SpvOpSRem) {
        expand_remainder(module, at, code);
    } else if (wf_opcode(at) == SpvOpExtInst && at[4] == GLSLstd450Round &&
               strcmp((const char *)(module->definitions[at[3]] + 2), "GLSL.std.450") == 0) {
        at[4] = GLSLstd450RoundEven;
    }
}

static void move_section(wf_bytes *section, wf_bytes *spirv) {
    wf_bytes_append(spirv, section->data, section->size);
    spirv->failed |= section->failed;
    wf_bytes_free(section);
}

static void write_module(const wf_edits *edits, wf_editor *module, wf_bytes *spirv) {
    size_t start = spirv->size;
    wf_bytes_append(spirv, module->first - WF_HEADER_WORDS, WF_HEADER_WORDS * sizeof(uint32_t));
    wf_bytes functions = {0};
    wf_bytes *section = spirv;
    for (uint32_t *at = module->first; at < module->end; at += wf_length(at)) {
        uint32_t opcode = wf_opcode(at);
        if (opcode == SpvOpName) { /* there is always the entry point's */
            move_section(&module->names, spirv);
        } else if (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeFunction) {
            move_section(&module->decorations, spirv);
        } else if (opcode == SpvOpFunction) {
            section = &functions;
        }
        edits->rewrite(module, at, section);
        wf_bytes_append(section, at, wf_opcode(at) == SpvOpNop ? 0 : wf_length(at) * sizeof *at);
    }
    move_section(&module->globals, spirv);
    move_section(&functions, spirv);
    move_section(&module->functions, spirv);
    if (!spirv->failed) {
        memcpy(spirv->data + start + WF_BOUND_WORD * sizeof(uint32_t), &module->bound,
               sizeof module->bound);
    }
}

weft_status wf_edit_module(wf_bytes *compiled, wf_edits edits, wf_bytes *spirv) {
    uint32_t *words = (uint32_t *)compiled->data;
    wf_editor module = {
        .first = words + WF_HEADER_WORDS,
        .end = words + compiled->size / sizeof *words,
        .definitions = (uint32_t **)calloc(words[WF_BOUND_WORD], sizeof(uint32_t *)),
        .bound = words[WF_BOUND_WORD],
        .context = edits.context,
    };
    if (!module.definitions) {
        return wf_out_of_memory();
    }
    for (uint32_t *at = module.first; at < module.end; at += wf_length(at)) {
        module.definitions[wf_result_id(at)] = at;
    }
    weft_status status = edits.prepare(&module);
    if (status == WEFT_OK) {
        write_module(&edits, &module, spirv);
        status = wf_bytes_status(spirv);
    }
    free((void *)module.definitions);
    wf_bytes_free(&module.names);
    wf_bytes_free(&module.decorations);
    wf_bytes_free(&module.globals);
    wf_bytes_free(&module.functions);
    return status;
}
