#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("llm: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _Exit(1);
}

void check(weft_status status) {
    if (status != WEFT_OK) {
        fail("%s", *weft_last_error() ? weft_last_error() : "out of memory");
    }
}

static void *require_memory(void *memory) {
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return require_memory(calloc(count + 1, size));
}

void *grow(void *items, size_t count, size_t size) {
    bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */
    return is_full ? require_memory(realloc(items, (count ? 2 * count : 1) * size)) : items;
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require_memory(size < 0 ? NULL : text);
}

bytes map_file(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0) {
        fail("cannot read %s: %s", path, strerror(errno));
    }
    size_t size = (size_t)status.st_size;
    const char *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (data == MAP_FAILED) {
        fail("cannot read %s: %s", path, strerror(errno));
    }
    close(file);
    if (size < 1024 && memmem(data, size, "git-lfs", 7)) {
        fail("%s is only a Git LFS pointer: run `git lfs pull`", path);
    }
    return (bytes){data, size};
}

cJSON *read_json(const char *folder, const char *name, bool required) {
    char *path = text_of("%s/%s", folder, name);
    cJSON *json = NULL;
    if (required || access(path, F_OK) == 0) {
        bytes text = map_file(path);
        json = cJSON_ParseWithLength(text.data, text.size);
        if (!cJSON_IsObject(json)) {
            fail("%s is no JSON object", path);
        }
    }
    free(path);
    return json;
}

const cJSON *member(const cJSON *object, const char *name) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(item) ? NULL : item;
}

const char *string_in(const cJSON *object, const char *name, const char *otherwise) {
    const cJSON *item = member(object, name);
    return cJSON_IsString(item) ? item->valuestring : otherwise;
}

double number_in(const cJSON *object, const char *name, double otherwise) {
    const cJSON *item = member(object, name);
    return item ? cJSON_GetNumberValue(item) : otherwise;
}

bool flag_in(const cJSON *object, const char *name, bool otherwise) {
    const cJSON *item = member(object, name);
    return item ? cJSON_IsTrue(item) : otherwise;
}

uint32_t size_in(const cJSON *object, const char *name, uint32_t otherwise) {
    double size = number_in(object, name, otherwise);
    if (!(size >= 1 && size <= 1 << 24) || size != floor(size)) {
        fail("the model needs %s, as a whole number from 1 to 16777216", name);
    }
    return (uint32_t)size;
}
