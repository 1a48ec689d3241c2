#include "common.h"

#include <errno.h>
#include <fcntl.h>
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
    fputs("gpt2: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _Exit(1);
}

void check(weft_status status) {
    if (status != WEFT_OK) {
        fail("%s", weft_last_error());
    }
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

const char *map_file(const char *folder, const char *name, size_t *size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0) {
        fail("cannot read %s: %s", path, strerror(errno));
    }
    *size = (size_t)status.st_size;
    const char *contents = *size ? mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (contents == MAP_FAILED) {
        fail("cannot read %s: %s", path, strerror(errno));
    }
    close(file);
    return contents;
}

cJSON *read_json(const char *folder, const char *name) {
    size_t size = 0;
    const char *text = map_file(folder, name, &size);
    cJSON *json = cJSON_ParseWithLength(text, size);
    if (!cJSON_IsObject(json)) {
        fail("%s/%s is no JSON object", folder, name);
    }
    return json;
}
