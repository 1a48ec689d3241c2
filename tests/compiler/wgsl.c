/* The errors and limits of the WGSL front end, and SPIR-V as naga writes it. */
#include "compiler/frontends/frontend.h"
#include "tests/compiler/support.h"

#include "base/stack.h"

#include <stdio.h>
#include <string.h>

#define MAIN "@compute @workgroup_size(1) fn main() "
#define BUFFER "@group(0) @binding(0) "

typedef struct compilation {
    subject *s;
    const char *text;
} compilation;

static weft_status translate(void *context) {
    const compilation *c = context;
    wf_source source;
    wf_bytes_free(&c->s->spirv);
    weft_status status = wf_source_load(&(weft_source){.path = "a.wgsl", .code = c->text}, &source);
    if (status == WEFT_OK) {
        status = wf_source_to_spirv(&source, &c->s->options, 0, &c->s->spirv, NULL);
    }
    wf_bytes_free(&source.code);
    return status == WEFT_OK ? create(c->s) : status;
}

static void expect(subject *s, const char *text, weft_status want, const char *words) {
    weft_status status = wf_call_with_large_stack(translate, &(compilation){s, text});
    if (status != want || (status != WEFT_OK && !strstr(weft_last_error(), words))) {
        fail_msg("%.200s\ngave status %d, not %d with '%s': %s", text, status, want, words,
                 weft_last_error());
    }
}

static void an_error_shows_its_place(void **state) {
    expect(*state, "\xEF\xBB\xBF// one\r\n" MAIN "{\r\n\tlet größe = 1 + true;\r\n}",
           WEFT_ERROR_COMPILE,
           "a.wgsl:3:16: error: '+' does not apply to abstract-int and bool\n"
           "\tlet größe = 1 + true;\n"
           "\t              ^");
}

static void errors_in_functions(void **state) {
    static const char *const cases[][2] = {
        {"let a = 1", "expected ';', but found '}'"},
        {"let a = 1 & 2 + 3;", "mixing '&' and '+' needs parentheses"},
        {"let a = 012;", "not a valid number"},
        {"let a = 2147483648;", "2147483648 does not fit in i32"},
        {"let a: u32 = -1;", "-1 does not fit in u32"},
        {"let a = 1e39f;", "infinite as f32"},
        {"let a = normalize(vec2(0.0));", "not a number"},
        {"const a = 0x7FFFFFFFFFFFFFFF + 1;", "overflows"},
        {"const a = 1i << 31;", "overflows i32"},
        {"var a = 1; a /= 0;", "by zero"},
        {"var a = 1u; a <<= 32;", "at most 31"},
        {"let a = 1h;", "enable f16"},
        {"let a = 1u + 1i;", "u32 and i32"},
        {"let a: i32 = 1.5;", "expected i32, but this is abstract-float"},
        {"let a = vec3f(1, 2);", "'vec3f' cannot be called with"},
        {"let a = max(1u, 1.5);", "(u32, abstract-float)"},
        {"let a = mat2x2f() * vec3f();", "mat2x2<f32> and vec3<f32>"},
        {"let a = vec2f().z;", "no component 'z'"},
        {"let a = array(1, 2)[2];", "outside array"},
        {"let a = 1; a = 2;", "cannot be assigned"},
        {"var a = vec2f(); a.xy = a;", "cannot be assigned"},
        {"let a = 1; const b = a;", "must be a constant"},
        {"let a = 1; var a = 2;", "already declared"},
        {"{ let a = 1; } _ = a;", "'a' is not declared"},
        {"let a = &1;", "takes a variable"},
        {"if 1 {}", "expected bool"},
        {"break;", "outside any loop"},
        {"switch 1 { case 1 {} }", "needs a default"},
        {"switch 1 { case 1, 1, default {} }", "this case already"},
        {"loop { continuing { break; } }", "cannot leave a continuing block"},
        {"loop { if true { continue; } let a = true; continuing { break if a; } }", "skips"},
        {"return 1;", "returns no value"},
        {"return; _ = b;", "'b' is not declared"},
        {"sin(1.0);", "must be used"},
        {"_ = dpdx(1.0);", "for fragment shaders"},
        {"const_assert 1 > 2;", "assertion is false"},
        {"let a\xC2\xA0= 1;", "U+00A0"},
        {"let caf\xE9 = 1;", "save the file as UTF-8"},
        {"/* /* */", "comment has no end"},
    };
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        char text[256];
        (void)snprintf(text, sizeof text, MAIN "{ %s }", cases[n][0]);
        expect(*state, text, WEFT_ERROR_COMPILE, cases[n][1]);
    }
}

static void errors_in_modules(void **state) {
    static const char *const cases[][2] = {
        {"#include \"a\"", "no preprocessor"},
        {"fn main() {}", "no @compute entry point"},
        {"@compute fn main() {}", "needs a @workgroup_size"},
        {"@compute @workgroup_size(0) fn main() {}", "must be from 1"},
        {"@compute @workgroup_size(1) fn main(@builtin(workgroup_id) a: u32) {}", "as vec3<u32>"},
        {"const a = b; const b = a;" MAIN "{}", "defined by itself"},
        {"struct S { a: S }" MAIN "{}", "defined by itself"},
        {"struct S { a: array<u32>, b: u32 }" MAIN "{}", "last member"},
        {"struct S { @align(3) a: u32 }" MAIN "{}", "power of two"},
        {"fn f() { g(); } fn g() { f(); }" MAIN "{ f(); }", "no recursion"},
        {"fn f(a: bool) -> u32 { if a { return 1; } }" MAIN "{ _ = f(true); }", "without a return"},
        {"fn f(a: ptr<private, i32>) {}" MAIN "{ var a = 1; f(&a); }", "ptr<function, i32"},
        {"@id(1) override a = 1; @id(1) override b = 1;" MAIN "{}", "@id of its own"},
        {"override a = 1; const b = a;" MAIN "{}", "must be a constant"},
        {"var<storage> a: u32;" MAIN "{}", "needs @group and @binding"},
        {BUFFER "var<uniform> a: bool;" MAIN "{}", "cannot hold a bool"},
        {BUFFER "var<storage> a: u32;" MAIN "{ a = 1; }", "read-only"},
        {BUFFER "var a: texture_storage_2d<r32float, write>;" MAIN
                "{ _ = textureLoad(a, vec2(0)); }",
         "cannot be called with"},
        {"var<workgroup> a: atomic<u32>;" MAIN "{ _ = a + 1; }", "use atomicLoad"},
    };
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        expect(*state, cases[n][0], WEFT_ERROR_COMPILE, cases[n][1]);
    }
    expect(*state, "enable tensors;", WEFT_ERROR_UNSUPPORTED, "'tensors'");
    expect(*state, "override a = 2.0; @compute @workgroup_size(u32(a)) fn main() {}",
           WEFT_ERROR_UNSUPPORTED, "only with integers");
    expect(*state,
           BUFFER "var a: texture_multisampled_2d<f32>;" MAIN "{ _ = textureDimensions(a); }",
           WEFT_ERROR_UNSUPPORTED, "multisampled");
}

static void limits(void **state) {
    /* In `repeated`, '#' is the number of the repetition, and '$' the next. */
    static const struct {
        const char *start, *repeated, *end;
        int count;
        const char *words;
    } cases[] = {
        {"const a = ", "(", "1", 100000, "operators deep"},
        {MAIN "{ var a = 1; a = a", "+a", "; }", 30000, "operators deep"},
        {MAIN "{}", "const a# = a$;", "", 30000, "operators deep"},
        {MAIN "{}", "alias a# = a$;", "", 30000, "operators deep"},
        {MAIN, "{", "", 200, "blocks are nested"},
        {MAIN "{ f0(); }", "fn f#() { f$(); }", "", 200, "calls are nested"},
        {MAIN "{} alias a0 = u32;", "alias a$ = array<a#, 1>;", "", 40, "types are nested"},
        {MAIN "{} struct S {", "a#: u32,", "}", 2000, "over 1023 members"},
        {MAIN "{ switch 0 {", "case # {}", "} }", 2000, "over 1023 cases"},
        {MAIN "{} const a0 = 1;", "const a$ = array(a#, a#, a#, a#);", "", 20, "bytes; the limit"},
        {MAIN "{ _ = a12[0]; let b = a12; } const a0 = 1f;", "const a$ = array(a#, a#, a#, a#);",
         "", 12, "too large"},
        {MAIN "{ var a = 0; f0(&a); } fn f40(a: ptr<function, i32>) {}",
         "fn f#(a: ptr<function, i32>) { f$(a); f$(a); }", "", 40, "too large"},
        {"const ", "a", " = 1;", 2000, "over 1024 bytes"},
        {"", ";", "", 1 << 20, "tokens"},
    };
    subject *s = *state;
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        wf_bytes_truncate(&s->text, 0);
        wf_bytes_printf(&s->text, "%s", cases[n].start);
        for (int i = 0; i < cases[n].count; i++) {
            for (const char *c = cases[n].repeated; *c; c++) {
                if (*c == '#' || *c == '$') {
                    wf_bytes_printf(&s->text, "%d", i + (*c == '$'));
                } else {
                    wf_bytes_append(&s->text, c, 1);
                }
            }
        }
        wf_bytes_printf(&s->text, "%s", cases[n].end);
        expect(s, s->text.data, WEFT_ERROR_UNSUPPORTED, cases[n].words);
    }
}

static void parameters_are_reflected(void **state) {
    subject *s = *state;
    expect(s,
           "@group(3) @binding(5) var<storage, read_write> größe: array<f32>; var<immediate> gain: "
           "f32;"
           "override a = 2u; @id(0) override b = -1.5;" MAIN "{ größe[a] = gain; }",
           WEFT_OK, "");
    assert_string_equal(s->info->resources[0].names[0], "größe");
    assert_int_equal(s->info->resources[0].set, 3);
    assert_int_equal(s->info->resources[0].access, WEFT_ACCESS_WRITE);
    assert_string_equal(s->info->push_members[0].name, "gain");
    assert_true(s->info->constants[0].value.real == -1.5);
    assert_string_equal(s->info->constants[1].name, "a");
    assert_int_equal(s->info->constants[1].value.id, 1);
}

/* One array type, with a stride, serves a buffer and workgroup memory. The relaxed atomics name
 * their kind of memory with a constant that is also an operand. */
static void assemble_as_naga(subject *s, int offset, const char *more) {
    char text[2048];
    (void)snprintf(
        text, sizeof text,
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\n OpExecutionMode %%main LocalSize 1 1 1\n"
        "OpDecorate %%array ArrayStride 4\n OpDecorate %%block Block\n"
        "OpMemberDecorate %%block 0 Offset %d\n"
        "OpDecorate %%buffer DescriptorSet 0\n OpDecorate %%buffer Binding 0\n"
        "%%void = OpTypeVoid\n %%function = OpTypeFunction %%void\n %%u32 = OpTypeInt 32 0\n"
        "%%0 = OpConstant %%u32 0\n %%1 = OpConstant %%u32 1\n %%2 = OpConstant %%u32 2\n"
        "%%64 = OpConstant %%u32 64\n %%256 = OpConstant %%u32 256\n"
        "%%array = OpTypeArray %%u32 %%2\n %%block = OpTypeStruct %%array\n"
        "%%to_block = OpTypePointer StorageBuffer %%block\n"
        "%%to_word = OpTypePointer StorageBuffer %%u32\n"
        "%%to_array = OpTypePointer Workgroup %%array\n %%to_shared = OpTypePointer Workgroup "
        "%%u32\n"
        "%%buffer = OpVariable %%to_block StorageBuffer\n %%shared = OpVariable %%to_array "
        "Workgroup\n"
        "%%main = OpFunction %%void None %%function\n %%entry = OpLabel\n"
        "%%a = OpAccessChain %%to_shared %%shared %%1\n OpAtomicStore %%a %%2 %%256 %%256\n"
        "%%old = OpAtomicCompareExchange %%u32 %%a %%2 %%256 %%256 %%1 %%256\n"
        "%%b = OpAccessChain %%to_word %%buffer %%0 %%old\n %%sum = OpAtomicIAdd %%u32 %%b %%1 "
        "%%64 %%64\n"
        "%s OpReturn\n OpFunctionEnd\n",
        offset, more);
    assemble(s, text);
}

static void spirv_from_naga_is_taken(void **state) {
    subject *s = *state;
    assemble_as_naga(s, 0, "");
    expect_success(create(s));
    generate(s, 0);
    assert_int_equal(count_of(s, "OpAtomic"), 3);
    assert_int_equal(count_of(s, "%uint_1 %uint_0 %uint_64"), 1);

    assemble_as_naga(s, 2, "");
    expect_refusal(s, WEFT_ERROR_INVALID, "not aligned");
    assemble_as_naga(s, 0, "OpControlBarrier %1 %2 %0\n");
    expect_refusal(s, WEFT_ERROR_INVALID, "Scope");
}

int run_wgsl_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_error_shows_its_place), TEST(errors_in_functions),
        TEST(errors_in_modules),        TEST(limits),
        TEST(parameters_are_reflected), TEST(spirv_from_naga_is_taken),
    };
    return cmocka_run_group_tests_name("wgsl", tests, NULL, NULL);
}
