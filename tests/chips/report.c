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
