#include "tests/chips/report.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

_Noreturn void chips_fail(const char *message) {
    fprintf(stderr, "stand-in driver: %s\n", message);
    _Exit(EXIT_FAILURE);
}

chips_kernel chips_claim_kernel(void) {
    const char *folder = getenv("WEFT_DUMP");
    if (!folder) {
        chips_fail("WEFT_DUMP must name a folder");
    }
    chips_kernel kernel = {0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/built", folder);
    mkdir(path, 0777);
    snprintf(path, sizeof path, "%s/*.*", folder);
    glob_t dumps;
    if (glob(path, 0, NULL, &dumps) == 0) {
        const char *dump = dumps.gl_pathv[0];
        snprintf(kernel.path, sizeof kernel.path, "%s/built%s", folder, strrchr(dump, '/'));
        if (dumps.gl_pathc > 1 || rename(dump, kernel.path) != 0) {
            chips_fail("WEFT_DUMP holds code that never reached the driver");
        }
        globfree(&dumps);
    }
    return kernel;
}

char *chips_read_file(const char *path, size_t *size) {
    struct stat facts;
    FILE *file = fopen(path, "rb");
    char *contents = file && stat(path, &facts) == 0 ? calloc(facts.st_size + 1, 1) : NULL;
    if (!contents) {
        chips_fail("cannot read a file in WEFT_DUMP");
    }
    *size = fread(contents, 1, facts.st_size, file);
    fclose(file);
    return contents;
}

void chips_keep_binary(const chips_kernel *kernel, const void *binary, size_t size) {
    char path[PATH_MAX + 4];
    snprintf(path, sizeof path, "%s.bin", kernel->path);
    FILE *file = kernel->path[0] ? fopen(path, "wb") : NULL;
    if (file) {
        fwrite(binary, 1, size, file);
        fclose(file);
    }
}

void chips_report(const chips_kernel *kernel) {
    if (kernel->path[0]) {
        printf("kernel %s %u %u\n", strrchr(kernel->path, '/') + 1, kernel->registers,
               kernel->spilled);
        fflush(stdout);
    }
}
