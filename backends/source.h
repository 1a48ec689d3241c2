/* What the backends that compile C source share. */
#ifndef WEFT_BACKENDS_SOURCE_H
#define WEFT_BACKENDS_SOURCE_H

#include "backends/backend.h"

/* What Weft's translator gives every device that takes C. */
#define WF_LANGUAGE_FEATURES                                                                       \
    ((WEFT_FEATURE_UNIFIED_MEMORY - 1) | WEFT_FEATURE_BFLOAT16 | WEFT_FEATURE_COOPERATIVE_MATRIX | \
     WEFT_FEATURE_HALF_ROUNDS_EVEN)

/* Appends the text to compile. Native source gets its defines in front, and keeps its own name and
 * line numbers in messages. */
weft_status wf_code_text(const wf_code *code, wf_bytes *text);

/* Appends the folders that #include searches, NUL after each: the source's own, then the user's. */
weft_status wf_code_folders(const wf_code *code, wf_bytes *folders);

/* Whether the result may depend on files that a cache key does not cover. */
bool wf_code_reads_files(const wf_code *code);

/* Reports the log of a failed compilation. */
weft_status wf_code_fail(const wf_code *code, const char *compiler, const char *log);

/* Picks `code->entry`, or the only kernel, from `names`, which has a semicolon between two. */
weft_status wf_code_pick_entry(const wf_code *code, const char *names, char *entry, size_t size);

/* The first place in `size` bytes that holds `text`, or null. */
const char *wf_find_text(const char *data, size_t size, const char *text);

/* What a cached program starts with, since drivers do not tell this of a binary. */
typedef struct wf_entry_point {
    _Alignas(16) char name[1024]; /* so that the binary after it is aligned */
    wf_signature signature;
} wf_entry_point;

/* Splits a cached program into its entry and the driver's binary. */
weft_status wf_entry_unpack(const wf_bytes *cached, wf_entry_point *entry, weft_value *binary);

#endif
