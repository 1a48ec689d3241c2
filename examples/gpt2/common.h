/* This program stops at its first fault, and leaves its memory to the system. */
#ifndef GPT2_COMMON_H
#define GPT2_COMMON_H

#include <cjson/cJSON.h>
#include <weft/ops.h>

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
void check(weft_status status);
/* Zeroed. */
void *allocate(size_t count, size_t size);
/* Maps a file of the model's folder into memory. */
const char *map_file(const char *folder, const char *name, size_t *size);
cJSON *read_json(const char *folder, const char *name);

#endif
