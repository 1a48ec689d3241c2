/* Any text must be refused with a place in it, or become SPIR-V that validates. docs/wgsl.md has
 * the limits past which the refusal comes at once. */
#include "tests/fuzz/fuzz.h"

#include "base/stack.h"
#include "base/util.h"
#include "compiler/compiler.h"
#include "compiler/frontends/frontend.h"

#include <ctype.h>
#include <string.h>

static weft_status translate(void *given) {
    const weft_kernel_options options = {0};
    wf_source source;
    wf_bytes spirv = {0};
    weft_status status = wf_source_load(given, &source);
    if (status == WEFT_OK) {
        status = wf_source_to_spirv(&source, &options, 0, &spirv, NULL);
    }
    FUZZ_CHECK(status == WEFT_OK || status == WEFT_ERROR_UNSUPPORTED ||
               (status == WEFT_ERROR_COMPILE && strstr(weft_last_error(), source.name)));
    if (status == WEFT_OK && wf_spirv_validate(spirv.data, spirv.size) == WEFT_ERROR_INVALID) {
        printf("%s\n%s\n", source.code.data, weft_last_error());
        FUZZ_CHECK(!"the output is valid");
    }
    wf_bytes_free(&source.code);
    wf_bytes_free(&spirv);
    return WEFT_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    weft_source source = {
        .path = "fuzzed.wgsl", .code = size ? data : (const uint8_t *)"", .size = size};
    FUZZ_CHECK(wf_call_with_large_stack(translate, &source) == WEFT_OK);
    return 0;
}

typedef struct span {
    size_t start, size;
} span;

/* Of a byte: 1 in a word or a number, 2 in an operator, and otherwise 0. */
static int class_of(uint8_t byte) {
    return isalnum(byte) || byte == '_' || byte > 127 ? 1
           : byte && strchr("+-*/%&|^<>=!~", byte)    ? 2
                                                      : 0;
}

/* A token, or all that a pair of brackets or a line holds. */
static span choose_span(const uint8_t *data, size_t size, int how, unsigned *state) {
    size_t start = (size_t)rand_r(state) % size;
    while (how && start &&
           (how < 3 ? class_of(data[start]) != how || class_of(data[start - 1]) == how
                    : !strchr(how == 3   ? "(["
                              : how == 4 ? "{;"
                                         : "\n",
                              data[start - 1]))) {
        start--;
    }
    size_t end = start + !how;
    for (int depth = 0; how && end < size; end++) {
        depth += (data[end] && strchr("([{", data[end])) - (data[end] && strchr(")]}", data[end]));
        if (how < 3 ? class_of(data[end]) != how : how < 5 ? depth < 0 : data[end] == '\n') {
            break;
        }
    }
    return (span){start, end - start};
}

/* Replaces a piece by another of its kind, so that most results get past the parser. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static const char *const words[] = {
        "bool",    "i32",       "u32",     "f32",        "f16",         "i64",        "f64",
        "vec2",    "vec3u",     "mat3x3",  "array",      "atomic<u32>", "array<u32>", "true",
        "0",       "-1",        "1e38",    "0x7FFFFFFF", "1lu",         "vec2(1)",    "mat2x2f()",
        "var",     "let",       "const",   "override",   "return",      "break",      "continue",
        "private", "workgroup", "uniform", "sampler"};
    if (!size) {
        return 0;
    }
    int how = rand_r(&seed) % 8;
    how = how < 6 ? how : 1;
    span old = choose_span(data, size, how, &seed), other = choose_span(data, size, how, &seed);
    uint8_t piece[256];
    size_t length = wf_min(other.size, sizeof piece);
    memcpy(piece, data + other.start, length);
    if (!how) {
        *piece = (uint8_t)rand_r(&seed);
    } else if (how == 1 && rand_r(&seed) % 2) {
        const char *word = words[(size_t)rand_r(&seed) % WF_COUNT(words)];
        length = (size_t)snprintf((char *)piece, sizeof piece, "%s", word);
    }
    size_t new_size = size - old.size + length;
    if (!new_size || new_size > max_size) {
        return size;
    }
    memmove(data + old.start + length, data + old.start + old.size, size - old.start - old.size);
    memcpy(data + old.start, piece, length);
    return new_size;
}
