/* Chooses the entry point, and has Slang compile it with the files that Weft reads for it. */
#include "compiler/frontends/slang/slang.h"

#include "base/util.h"
#include "compiler/frontends/include.h"
#include "compiler/frontends/slang/library.h"
#include "compiler/frontends/text/source_limits.h"

#include <pthread.h>
#include <string.h>

typedef struct compilation {
    const wf_slang_file_system
        *methods; /* This comes first, so that Slang takes it for an object. */
    wf_includer includer;
    const wf_source *source;
    void *request;
    wf_bytes entry, scratch;
    bool shifts_registers;
} compilation;

/* A session takes long to start, and serves one thread at a time. */
static struct {
    pthread_mutex_t lock;
    void *handle;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Slang takes minutes over source that is past these limits. */
static weft_status check_nesting(const wf_source *source) {
    wf_bytes tokens = {0};
    weft_status status = wf_tokenize(source->code.data, source->name, &tokens);
    status = status == WEFT_OK ? wf_check_nesting(wf_first_token(&tokens)) : status;
    wf_bytes_free(&tokens);
    return status;
}

/* ---- The file system ---- */

static int32_t query_interface(void *self, const void *uuid, void **object) {
    (void)self;
    (void)uuid;
    *object = NULL;
    return WF_SLANG_NO_INTERFACE;
}

/* The compilation outlives its requests, so references need no count. */
static uint32_t ignore_reference(void *self) {
    (void)self;
    return 1;
}

static void *cast_as(void *self, const void *uuid) {
    (void)self;
    (void)uuid;
    return NULL;
}

/* Modules that were compiled ahead are passed over, and their source is used. After a failure
 * nothing is read, so that its message lasts. */
static int32_t load_file(void *self, const char *path, void **blob) {
    compilation *c = self;
    const char *ending = strrchr(path, '.');
    bool skips = c->includer.status != WEFT_OK || (ending && strcmp(ending, ".slang-module") == 0);
    const wf_source *file = skips ? NULL : wf_include_path(&c->includer, path, c->source->name);
    if (file && (c->includer.status = check_nesting(file)) != WEFT_OK) {
        file = NULL;
    }
    /* A blob cannot be empty. */
    *blob = !file             ? NULL
            : file->code.size ? wf_slang.slang_createBlob(file->code.data, file->code.size)
                              : wf_slang.slang_createBlob("\n", 1);
    return *blob ? 0 : WF_SLANG_NOT_FOUND;
}

/* ---- Requests ---- */

static weft_status add_options(compilation *c) {
    /* Weft optimises, and the wheel lacks Slang's optimiser. Matrices are laid out as by slangc. */
    static const char *const usual[] = {"-O0", "-preserve-params", "-matrix-layout-column-major"};
    static const char *const lines[] = {"-g1"};
    static const char *const shifts[] = {
        "-fvk-b-shift", "1000", "all", "-fvk-t-shift", "2000", "all",
        "-fvk-u-shift", "3000", "all", "-fvk-s-shift", "4000", "all"};
    const weft_kernel_options *options = c->includer.options;
    wf_slang.spAddCodeGenTarget(c->request, WF_SLANG_TARGET_SPIRV);
    if (wf_slang.spProcessCommandLineArguments(c->request, usual, WF_COUNT(usual)) < 0 ||
        (options->report_bounds &&
         wf_slang.spProcessCommandLineArguments(c->request, lines, 1) < 0) ||
        (c->shifts_registers &&
         wf_slang.spProcessCommandLineArguments(c->request, shifts, WF_COUNT(shifts)) < 0)) {
        return wf_fail(WEFT_ERROR_DRIVER, "Slang %s refuses Weft's options: %s",
                       wf_slang.spGetBuildTagString(), wf_slang.spGetDiagnosticOutput(c->request));
    }
    wf_slang.spSetFileSystem(c->request, c);
    for (size_t i = 0; i < options->include_dir_count; i++) {
        wf_slang.spAddSearchPath(c->request, options->include_dirs[i]);
    }
    for (size_t i = 0; i < options->define_count; i++) {
        const char *define = options->defines[i];
        size_t head = strcspn(define, "=");
        wf_bytes_truncate(&c->scratch, 0);
        wf_bytes_printf(&c->scratch, "%.*s", (int)head, define);
        WF_TRY(wf_bytes_status(&c->scratch));
        wf_slang.spAddPreprocessorDefine(c->request, c->scratch.data,
                                         define[head] ? define + head + 1 : "1");
    }
    return WEFT_OK;
}

static void end_request(compilation *c) {
    if (c->request) {
        wf_slang.spDestroyCompileRequest(c->request);
        c->request = NULL;
    }
}

/* With no entry point, it only checks the source and finds those that it has. */
static weft_status run_request(compilation *c, const char *entry) {
    end_request(c);
    c->request = wf_slang.spCreateCompileRequest(session.handle);
    WF_TRY(c->request ? add_options(c) : wf_out_of_memory());
    int unit = wf_slang.spAddTranslationUnit(c->request, WF_SLANG_LANGUAGE, NULL);
    wf_slang.spAddTranslationUnitSourceString(c->request, unit, c->source->name,
                                              c->source->code.data);
    if (entry) {
        wf_slang.spAddEntryPoint(c->request, unit, entry, WF_SLANG_STAGE_COMPUTE);
    } else {
        wf_slang.spSetCompileFlags(c->request, WF_SLANG_NO_CODEGEN);
    }
    bool failed = wf_slang.spCompile(c->request) < 0;
    WF_TRY(c->includer.status);
    const char *said = wf_slang.spGetDiagnosticOutput(c->request);
    said = said ? said : "";
    if (failed) {
        size_t length = strlen(said);
        return wf_fail(WEFT_ERROR_COMPILE, "Slang cannot compile %s:\n%.*s", c->source->name,
                       (int)(length - (length && said[length - 1] == '\n')), said);
    }
    wf_set_warnings(said);
    return WEFT_OK;
}

/* Takes the only compute entry point, or "main". */
static weft_status choose_entry(compilation *c) {
    WF_TRY(run_request(c, NULL));
    void *program = wf_slang.spGetReflection(c->request);
    size_t count = 0, total = program ? wf_slang.spReflection_getEntryPointCount(program) : 0;
    bool has_main = false;
    for (size_t i = 0; i < total; i++) {
        void *each = wf_slang.spReflection_getEntryPointByIndex(program, i);
        if (wf_slang.spReflectionEntryPoint_getStage(each) == WF_SLANG_STAGE_COMPUTE) {
            const char *name = wf_slang.spReflectionEntryPoint_getName(each);
            wf_bytes_printf(&c->entry, "%s%s", count++ ? ", " : "", name);
            has_main |= strcmp(name, "main") == 0;
        }
    }
    if (has_main || !count) {
        wf_bytes_truncate(&c->entry, 0);
        wf_bytes_printf(&c->entry, "main");
    }
    WF_TRY(wf_bytes_status(&c->entry));
    return count > 1 && !has_main
               ? wf_fail(WEFT_ERROR_INVALID, "%s has several entry points; name one of %s",
                         c->source->name, c->entry.data)
               : WEFT_OK;
}

static weft_status compile_entry(compilation *c, const char *entry, wf_bytes *spirv,
                                 bool *collides) {
    WF_TRY(run_request(c, entry));
    size_t size = 0;
    const void *code = wf_slang.spGetEntryPointCode(c->request, 0, &size);
    if (!code || !size) {
        return wf_fail(WEFT_ERROR_COMPILE, "%s: Slang made no code for %s", c->source->name, entry);
    }
    wf_bytes_truncate(&c->scratch, 0);
    wf_bytes_append(&c->scratch, code, size);
    WF_TRY(wf_bytes_status(&c->scratch));
    return wf_slang_finish_module(&c->scratch, entry, spirv, collides);
}

/* Slang gives `t0` and `u0` one binding. They then move apart, as they do in HLSL. */
static weft_status compile(compilation *c, wf_bytes *spirv) {
    if (!session.handle && !(session.handle = wf_slang.spCreateSession(NULL))) {
        return wf_fail(WEFT_ERROR_DRIVER, "Slang %s did not start", wf_slang.spGetBuildTagString());
    }
    WF_TRY(c->source->entry ? WEFT_OK : choose_entry(c));
    const char *entry = c->source->entry ? c->source->entry : c->entry.data;
    size_t start = spirv->size;
    bool collides = false;
    WF_TRY(compile_entry(c, entry, spirv, &collides));
    if (collides) {
        c->shifts_registers = true;
        wf_bytes_truncate(spirv, start);
        WF_TRY(compile_entry(c, entry, spirv, &collides));
    }
    return wf_bytes_status(c->includer.consulted);
}

weft_status wf_slang_to_spirv(const wf_source *source, const weft_kernel_options *options,
                              wf_bytes *spirv, wf_bytes *consulted) {
    static const wf_slang_file_system methods = {query_interface, ignore_reference,
                                                 ignore_reference, cast_as, load_file};
    WF_TRY(wf_load_slang());
    WF_TRY(check_nesting(source));
    compilation c = {&methods, {.options = options, .consulted = consulted}, .source = source};
    pthread_mutex_lock(&session.lock);
    weft_status status = compile(&c, spirv);
    end_request(&c);
    pthread_mutex_unlock(&session.lock);
    wf_includer_free(&c.includer);
    wf_bytes_free(&c.entry);
    wf_bytes_free(&c.scratch);
    return status;
}

weft_status wf_slang_add_to_key(wf_digest *key) {
    WF_TRY(wf_load_slang());
    wf_digest_add_text(key, wf_slang.spGetBuildTagString());
    return WEFT_OK;
}
