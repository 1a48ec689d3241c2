/* Puts every kernel of the conformance suite through a real compiler, with no device.
 * Usage: offline TARGET ARCHITECTURE [GLOB]
 *        offline spirv|essl|hlsl|msl FOLDER [GLOB]     saves each kernel there, by number */
#include "conformance/kernel_files.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { SKIPPED = 77, MAX_DEFINES = 16 };

typedef struct job {
    const char *target, *architecture, *glob;
    unsigned compiled, failed;
} job;

static bool fits(const char *glob, const char *path) {
    return fnmatch(glob, path, 0) == 0;
}

static bool is_export(const job *self) {
    return fits("*sl", self->target);
}

static bool saves(const job *self) {
    return is_export(self) || strcmp(self->target, "spirv") == 0;
}

static bool save(const job *self, const void *code, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%u.%s", self->architecture, self->compiled,
             is_export(self) ? self->target : "spv");
    printf("    saved as %s\n", path);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(code, 1, size, file) == size;
    return file && fclose(file) == 0 && written;
}

/* As in the suite, a target may lack some float controls, and an old shaderc some extensions. */
static bool may_be_refused(const weft_kernel_options *options) {
    void *code = NULL;
    size_t size = 0;
    weft_status status = weft_compile(options, "spirv", NULL, &code, &size);
    weft_free(code);
    return status == WEFT_ERROR_UNSUPPORTED || fits("tables/controls.comp", options->source.path);
}

static weft_status compile(const job *self, const weft_kernel_options *options) {
    void *code = NULL;
    size_t size = 0;
    weft_status status =
        weft_compile(options, self->target, saves(self) ? NULL : self->architecture, &code, &size);
    if (saves(self) && status == WEFT_OK && !save(self, code, size)) {
        perror(self->architecture);
        status = WEFT_ERROR_IO;
    }
    weft_free(code);
    return status;
}

/* `words` has the defines, with spaces between them, and is cut up. */
static void compile_variant(job *self, weft_kernel_options options, char *words) {
    printf("%s %s\n", options.source.path, words);
    fflush(stdout);
    const char *defines[MAX_DEFINES];
    options.defines = defines;
    while (words && *words && options.define_count < MAX_DEFINES) {
        defines[options.define_count++] = strsep(&words, " ");
    }
    weft_status status = compile(self, &options);
    if (status != WEFT_OK) {
        printf("    %s\n", weft_last_error());
    }
    if (status == WEFT_ERROR_UNSUPPORTED && (is_export(self) || may_be_refused(&options))) {
        puts("    refused");
    } else if (status != WEFT_OK) {
        puts("    FAILED");
        self->failed++;
    } else {
        self->compiled++;
    }
}

/* Once for each of the file's "// variant:" lines, or with no defines if it has none. */
static void compile_file(job *self, weft_kernel_options options) {
    static const char mark[] = "// variant:";
    char words[256] = "";
    const char *line = strstr(options.source.code, mark);
    if (!line) {
        compile_variant(self, options, words);
    }
    for (; line; line = strstr(line, mark)) {
        line += strlen(mark);
        line += strspn(line, " ");
        snprintf(words, sizeof words, "%.*s", (int)strcspn(line, "\n"), line);
        compile_variant(self, options, words);
    }
}

static void compile_files(job *self, const weft_source *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        weft_kernel_options options = {files[i], .headers = files, .header_count = count};
        const char *path = files[i].path;
        if (fits("*/entry_points.spv", path)) {
            options.source.entry = "second";
        } else if (fits("*/scale.cu", path)) {
            if (saves(self)) {
                continue;
            }
            options.source.entry = "affine";
            options.source.language =
                strcmp(self->target, "hip") == 0 ? WEFT_LANGUAGE_HIP : WEFT_LANGUAGE_CUDA;
        }
        if (is_export(self) && fits("*/shared_blocks.comp", path)) {
            continue; /* exports start from SPIR-V 1.3 */
        }
        if (fits(self->glob, path) && !fits("invalid/*", path) && !fits("*.glsl", path) &&
            !fits("*/checks.hlsl", path) && !fits("*.cl", path)) {
            compile_file(self, options);
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: offline TARGET ARCHITECTURE [GLOB]\n");
        return 2;
    }
    job self = {argv[1], argv[2], argc > 3 ? argv[3] : "*", 0, 0};
    weft_kernel_options probe = {.source.code = "void main() {}"};
    if (compile(&self, &probe) == WEFT_ERROR_DRIVER) {
        printf("skipped: %s\n", weft_last_error());
        return SKIPPED;
    }
    compile_files(&self, wf_suite_examples, wf_suite_examples_count);
    compile_files(&self, wf_suite_sources, wf_suite_sources_count);
    compile_files(&self, wf_suite_modules, wf_suite_modules_count);
    printf("%u compiled, %u failed\n", self.compiled, self.failed);
    return self.failed || !self.compiled;
}
