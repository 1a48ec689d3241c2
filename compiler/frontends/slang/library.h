/* The part of Slang's C interface that Weft calls. Its wheel has no headers, so this declares it.
 */
#ifndef WEFT_COMPILER_FRONTENDS_SLANG_LIBRARY_H
#define WEFT_COMPILER_FRONTENDS_SLANG_LIBRARY_H

#include "base/bytes.h"

enum {
    WF_SLANG_LANGUAGE = 1,
    WF_SLANG_TARGET_SPIRV = 6,
    WF_SLANG_STAGE_COMPUTE = 6,
    WF_SLANG_NO_CODEGEN = 1 << 4,
};

/* Results that are negative are failures. */
#define WF_SLANG_NO_INTERFACE ((int32_t)0x80004002)
#define WF_SLANG_NOT_FOUND ((int32_t)0x82000005)

/* The virtual functions of an ISlangFileSystem. */
typedef struct wf_slang_file_system {
    int32_t (*query_interface)(void *self, const void *uuid, void **object);
    uint32_t (*add_reference)(void *self);
    uint32_t (*release)(void *self);
    void *(*cast_as)(void *self, const void *uuid);
    int32_t (*load_file)(void *self, const char *path, void **blob);
} wf_slang_file_system;

#define WF_SLANG_FUNCTIONS(X)                                                                      \
    X(const char *, spGetBuildTagString, (void))                                                   \
    X(void *, spCreateSession, (const char *))                                                     \
    X(void *, spCreateCompileRequest, (void *))                                                    \
    X(void, spDestroyCompileRequest, (void *))                                                     \
    X(void, spSetFileSystem, (void *, void *))                                                     \
    X(void, spSetCompileFlags, (void *, unsigned))                                                 \
    X(int32_t, spProcessCommandLineArguments, (void *, const char *const *, int))                  \
    X(int, spAddCodeGenTarget, (void *, int))                                                      \
    X(void, spAddSearchPath, (void *, const char *))                                               \
    X(void, spAddPreprocessorDefine, (void *, const char *, const char *))                         \
    X(int, spAddTranslationUnit, (void *, int, const char *))                                      \
    X(void, spAddTranslationUnitSourceString, (void *, int, const char *, const char *))           \
    X(int, spAddEntryPoint, (void *, int, const char *, uint32_t))                                 \
    X(int32_t, spCompile, (void *))                                                                \
    X(const char *, spGetDiagnosticOutput, (void *))                                               \
    X(const void *, spGetEntryPointCode, (void *, int, size_t *))                                  \
    X(void *, spGetReflection, (void *))                                                           \
    X(size_t, spReflection_getEntryPointCount, (void *))                                           \
    X(void *, spReflection_getEntryPointByIndex, (void *, size_t))                                 \
    X(const char *, spReflectionEntryPoint_getName, (void *))                                      \
    X(uint32_t, spReflectionEntryPoint_getStage, (void *))                                         \
    X(void *, slang_createBlob, (const void *, size_t))

typedef struct wf_slang_library {
#define X(result, name, parameters) result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    WF_SLANG_FUNCTIONS(X)
#undef X
} wf_slang_library;

extern wf_slang_library wf_slang;

/* Fills `wf_slang`. After a failure, a later call looks again. */
weft_status wf_load_slang(void);

#endif
