/* Apart from the model, this program stops at its first fault and leaves its memory to the system.
 */
#ifndef LLM_COMMON_H
#define LLM_COMMON_H

#include <cjson/cJSON.h>
#include <weft/tensor.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

typedef struct bytes {
    const char *data;
    size_t size;
} bytes;

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
void check(weft_status status);

/* Zeroed, with room for one more. */
void *allocate(size_t count, size_t size);
/* Returns an array that has `count` items, with room for another. */
void *grow(void *items, size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

bytes map_file(const char *path);
/* Null if the file is absent and not `required`. */
cJSON *read_json(const char *folder, const char *name, bool required);

/* Null if the member is missing, or is JSON's null. */
const cJSON *member(const cJSON *object, const char *name);
const char *string_in(const cJSON *object, const char *name, const char *otherwise);
double number_in(const cJSON *object, const char *name, double otherwise);
bool flag_in(const cJSON *object, const char *name, bool otherwise);
/* A whole number from 1 to 2^24. With an `otherwise` of 0 it is required. */
uint32_t size_in(const cJSON *object, const char *name, uint32_t otherwise);

#endif
