/* Numbers and type names as they are written on the command line, whatever the locale. */
#ifndef WEFT_IO_VALUES_H
#define WEFT_IO_VALUES_H

#include "io/report.h"

/* Reads a decimal or 0x number of at most `limit` at `*cursor`, and moves past it. */
bool wf_scan_count(const char **cursor, uint64_t limit, uint64_t *count);
/* The same for a whole text. */
bool wf_parse_count(const char *text, uint64_t limit, uint64_t *count);
/* Reads up to `capacity` counts with commas between them. Returns how many, or 0. */
size_t wf_parse_counts(const char *text, uint64_t limit, uint64_t *counts, size_t capacity);

/* Reads "TYPE:", such as "f32:", "float:" or "float32:", at `*cursor`, and moves past it. */
bool wf_scan_type(const char **cursor, weft_type *type);

/* How many values a list with commas between them holds. */
size_t wf_list_length(const char *list);
/* Stores each value of `list`, `stride` bytes apart. `name` says in a message what they are for. */
wf_exit wf_parse_values(const char *name, const char *list, weft_type type, size_t stride,
                        void *values);

/* Reads a value whose type is not known yet: an integer, a real number, "true" or "false". */
bool wf_parse_constant(const char *text, weft_constant *constant);

#endif
