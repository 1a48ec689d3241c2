/* The IR as text, for WEFT_DEBUG=passes and for tests. docs/compiler.md describes the syntax. */
#ifndef WEFT_COMPILER_IR_TEXT_H
#define WEFT_COMPILER_IR_TEXT_H

#include "compiler/ir/ir.h"

/* Names for the ids below `count`. An entry may be null. */
typedef struct wf_id_names {
    const char **of;
    uint32_t count;
} wf_id_names;

/* Appends the IR, without its target and variant. With null `names`, ids are printed as they are.
 * Otherwise those that have no name count up from 1, so that equal IRs give equal text. */
void wf_print_ir(wf_ir *ir, const wf_id_names *names, wf_bytes *text);
/* Fills in an empty IR, and returns the names in the text that are not numbers. It checks only the
 * syntax; wf_validate_ir() checks the rest. */
wf_id_names wf_parse_ir(wf_ir *ir, const char *text);

/* ---- What the printer and the parser share ---- */

/* Lists of these end with a null name. */
typedef struct wf_enumerant {
    uint32_t value;
    const char *name;
} wf_enumerant;

extern const wf_enumerant wf_opcode_names[], wf_flag_names[], wf_storage_class_names[];
/* The names for literal operand `n` of an opcode; the list is empty where numbers serve. */
const wf_enumerant *wf_literal_names(uint32_t op, uint32_t n);

/* An unsigned member of a struct, or an array of them, that is written as `name=1,2,3`. */
typedef struct wf_text_field {
    const char *name;
    size_t offset, size, count;
} wf_text_field;

/* Of the `kernel`, `resource` and `slot` lines. */
extern const wf_text_field wf_kernel_fields[], wf_resource_fields[], wf_slot_fields[];

#endif
