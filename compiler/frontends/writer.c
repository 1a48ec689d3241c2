#include "compiler/frontends/writer.h"

#include <string.h>

static uint32_t words_of(const char *text) {
    return (uint32_t)wf_divide_up(strlen(text) + 1, sizeof(uint32_t));
}

wf_id wf_add_text(wf_ir *ir, wf_list *list, uint32_t op, const char *text, uint32_t count,
                  const uint32_t *first) {
    wf_inst *inst = wf_create(ir, op, 0, count + words_of(text), NULL);
    for (uint32_t n = 0; n < count; n++) {
        inst->args[n] = first[n];
    }
    memcpy(inst->args + count, text, strlen(text) + 1);
    wf_link(list, NULL, inst);
    return inst->id;
}

static void put(const wf_module_writer *w, uint32_t count, const uint32_t *words) {
    wf_bytes_append(w->code, words, count * sizeof *words);
}

void wf_write_header(const wf_module_writer *w, uint32_t version) {
    put(w, WF_WORDS(SpvMagicNumber, version, 0, w->ir->bound, 0));
}

void wf_write_words(const wf_module_writer *w, uint32_t more, uint32_t count,
                    const uint32_t *words) {
    if (count + more > UINT16_MAX) {
        wf_ir_refuse(w->ir, "a string or a value is too long for one SPIR-V instruction");
    }
    put(w, WF_WORDS((count + more) << SpvWordCountShift | words[0]));
    put(w, count - 1, words + 1);
}

void wf_write_text(const wf_module_writer *w, const char *text, uint32_t more, uint32_t count,
                   const uint32_t *words) {
    wf_write_words(w, words_of(text) + more, count, words);
    wf_bytes_append(w->code, text, strlen(text));
    wf_bytes_extend(w->code, words_of(text) * sizeof *words - strlen(text));
}

void wf_write_inst(const wf_module_writer *w, const wf_inst *inst) {
    uint32_t op = inst->op, words[4] = {op == WF_OP_GLSL ? SpvOpExtInst : op, inst->type};
    uint32_t count = 1 + (inst->type != 0);
    if (inst->type || op == SpvOpLabel || op == SpvOpString || op == SpvOpTypeFunction ||
        wf_is_type(op)) {
        words[count++] = inst->id;
    }
    if (op == WF_OP_GLSL) {
        words[count++] = w->glsl_set;
    }
    wf_write_words(w, inst->count, count, words);
    put(w, inst->count, inst->args);
}

void wf_write_list(const wf_module_writer *w, const wf_inst *first) {
    for (; first; first = first->next) {
        wf_write_inst(w, first);
    }
}

void wf_write_entry_point(const wf_module_writer *w, const char *name, wf_id function,
                          const wf_list *declared) {
    uint32_t variables = 0;
    WF_EACH(inst, *declared) {
        variables += inst->op == SpvOpVariable;
    }
    wf_write_text(w, name, variables,
                  WF_WORDS(SpvOpEntryPoint, SpvExecutionModelGLCompute, function));
    WF_EACH(inst, *declared) {
        put(w, inst->op == SpvOpVariable, &inst->id);
    }
}

void wf_write_globals(const wf_module_writer *w, const wf_list *declared) {
    const wf_inst *next = declared->first;
    WF_EACH(inst, w->ir->globals) {
        for (; next && next->id < inst->id; next = next->next) {
            wf_write_inst(w, next);
        }
        wf_write_inst(w, inst);
    }
    wf_write_list(w, next);
}
