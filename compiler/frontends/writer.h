/* For front ends that build a module in a wf_ir: writes its parts as SPIR-V. */
#ifndef WEFT_COMPILER_FRONTENDS_WRITER_H
#define WEFT_COMPILER_FRONTENDS_WRITER_H

#include "compiler/ir/build.h"

typedef struct wf_module_writer {
    wf_ir *ir;
    wf_bytes *code;
    wf_id glsl_set; /* that WF_OP_GLSL stands for */
} wf_module_writer;

/* Appends an instruction whose operands are `first` and then a string. */
wf_id wf_add_text(wf_ir *ir, wf_list *list, uint32_t op, const char *text, uint32_t count,
                  const uint32_t *first);

/* Ids that are made after this cannot be written. */
void wf_write_header(const wf_module_writer *w, uint32_t version);
/* Writes the opcode and first operands of an instruction that has `more` words after them. */
void wf_write_words(const wf_module_writer *w, uint32_t more, uint32_t count,
                    const uint32_t *words);
#define WF_WRITE(w, ...) wf_write_words(w, 0, WF_WORDS(__VA_ARGS__))
/* The same, with a string between the words and those others. */
void wf_write_text(const wf_module_writer *w, const char *text, uint32_t more, uint32_t count,
                   const uint32_t *words);
void wf_write_inst(const wf_module_writer *w, const wf_inst *inst);
void wf_write_list(const wf_module_writer *w, const wf_inst *first);
/* `declared` has the module's variables, and the types that are not interned. */
void wf_write_entry_point(const wf_module_writer *w, const char *name, wf_id function,
                          const wf_list *declared);
/* Writes those and the IR's globals, in the order in which they were made. */
void wf_write_globals(const wf_module_writer *w, const wf_list *declared);

#endif
