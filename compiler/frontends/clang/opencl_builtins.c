/* clang declares OpenCL C's built-in functions itself, with thousands of overloads. Only those that
 * a kernel calls are defined: each mangled name becomes a C++ function that calls a template of
 * include/weft/opencl/. */
#include "base/util.h"
#include "compiler/frontends/clang/clang.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADERS "weft/opencl/"
#define MAX_TYPES 16
#define MAX_NAME 64
#define GLOBAL_SPACE 1
#define CONSTANT_SPACE 4

/* A type in C++: `value`, or a pointer to that. */
typedef struct type {
    char value[24];
    bool pointer;
    unsigned long space;
} type;

typedef struct mangled {
    const char *at;
    type seen[MAX_TYPES]; /* what a substitution can refer to */
    unsigned seen_count;
} mangled;

static bool remember(mangled *m, const type *read) {
    if (m->seen_count < MAX_TYPES) {
        m->seen[m->seen_count++] = *read;
    }
    return true;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool take(mangled *m, const char *text) {
    bool found = starts_with(m->at, text);
    m->at += found ? strlen(text) : 0;
    return found;
}

static unsigned long take_number(mangled *m) {
    char *end;
    unsigned long number = strtoul(m->at, &end, 10);
    m->at = end;
    return number;
}

static bool read_scalar(mangled *m, type *read) {
    static const char *const names[][2] = {{"c", "char"},   {"h", "uchar"}, {"s", "short"},
                                           {"t", "ushort"}, {"i", "int"},   {"j", "uint"},
                                           {"l", "long"},   {"m", "ulong"}, {"Dh", "half"},
                                           {"f", "float"},  {"d", "double"}};
    for (size_t n = 0; n < WF_COUNT(names); n++) {
        if (take(m, names[n][0])) {
            (void)snprintf(read->value, sizeof read->value, "%s", names[n][1]);
            return true;
        }
    }
    return false;
}

/* Returns false for a type that no function of the headers takes. */
static bool read_type(mangled *m, type *read) {
    *read = (type){0};
    if (take(m, "S")) {
        unsigned long index = *m->at == '_' ? 0 : take_number(m) + 1;
        *read = m->seen[index % MAX_TYPES];
        return take(m, "_") && index < m->seen_count;
    }
    if (take(m, "Dv")) {
        unsigned width = (unsigned)take_number(m) % 100;
        if (!take(m, "_") || !read_scalar(m, read)) {
            return false;
        }
        (void)snprintf(read->value + strlen(read->value), 3, "%u", width);
        return remember(m, read);
    }
    if (take(m, "9ocl_event")) {
        *read = (type){"void", .pointer = true};
        return remember(m, read);
    }
    if (isdigit((unsigned char)*m->at)) { /* an image or a sampler, which the headers name alike */
        size_t length = take_number(m);
        bool sampler = starts_with(m->at, "ocl_sampler");
        if (length >= sizeof read->value || length > strlen(m->at) ||
            !(sampler || starts_with(m->at, "ocl_image"))) {
            return false;
        }
        *read = (type){.pointer = true, .space = sampler ? CONSTANT_SPACE : GLOBAL_SPACE};
        memcpy(read->value, m->at, length);
        m->at += length;
        return remember(m, read);
    }
    if (!take(m, "P")) {
        return read_scalar(m, read);
    }
    const char *start = m->at;
    unsigned long space = take(m, "U3AS") ? take_number(m) : 0;
    m->at += strspn(m->at, "VK");
    bool qualified = m->at != start;
    if (!read_type(m, read)) {
        return false;
    }
    read->space = qualified ? space : read->space;
    if (qualified) {
        remember(m, read);
    }
    (void)snprintf(read->value + strlen(read->value), 2, "%s", read->pointer ? "*" : "");
    read->pointer = true;
    return remember(m, read);
}

/* A result's signedness is not in the mangled name, and does not matter to its caller. */
static void write_result_type(LLVMTypeRef result, wf_bytes *code) {
    bool vector = wf_llvm.GetTypeKind(result) == WF_LLVM_VectorTypeKind;
    LLVMTypeRef scalar = vector ? wf_llvm.GetElementType(result) : result;
    static const char *const kinds[] = {"void", "half", "float", "double"};
    static const char *const integers[] = {"char", "short", "int", "long"};
    unsigned kind = wf_llvm.GetTypeKind(scalar);
    wf_bytes_printf(code, "%s",
                    kind == WF_LLVM_IntegerTypeKind
                        ? integers[__builtin_ctz(wf_llvm.GetIntTypeWidth(scalar) / 8 | 8)]
                    : kind < WF_COUNT(kinds) ? kinds[kind]
                                             : "void *");
    if (vector) {
        wf_bytes_printf(code, "%u", wf_llvm.GetVectorSize(result));
    }
}

/* Whether a line that is not indented has the name before its first brace, as a function's or as a
 * macro's first argument. */
static bool defines(const char *header, const char *name) {
    for (const char *at = header; (at = strstr(at + 1, name));) {
        const char *line = at;
        while (line > header && !strchr("{\n", line[-1])) {
            line--;
        }
        char after = at[strlen(name)];
        bool named =
            at[-1] == '(' ? after == ',' || after == ')' : strchr(" *", at[-1]) && after == '(';
        if (named && line > header && line[-1] == '\n' && isalpha((unsigned char)*line)) {
            return true;
        }
    }
    return false;
}

/* Includes only the headers that define the function, which keeps compilation quick. */
static bool include_definitions(const char *name, wf_bytes *code) {
    size_t before = code->size;
    for (size_t n = 0; n < wf_clang_headers_count; n++) {
        const weft_source *header = &wf_clang_headers[n];
        if (starts_with(header->path, HEADERS) && defines(header->code, name)) {
            wf_bytes_printf(code, "#include <%s>\n", header->path);
        }
    }
    return code->size != before;
}

typedef struct callee {
    char name[MAX_NAME], template_arguments[MAX_NAME];
} callee;

/* What a name says of types, widths and rounding becomes the arguments of a template. So
 * convert_uchar4_sat calls convert<uchar4, mode_sat>, and vstore_half2_rtz vstore_half<2,
 * mode_rtz>.
 */
static callee find_callee(const char *name, const type *first) {
    callee found = {0};
    size_t length = strlen(name);
    if (starts_with(name, "convert_") || starts_with(name, "vload") ||
        starts_with(name, "vstore")) {
        const char *half = *name == 'v' ? strstr(name, "_half") : NULL;
        length = half ? (size_t)(half - name) + strlen("_half") : strcspn(name, "_12348");
        const char *shape = name + length + (*name == 'c');
        int size = (int)strcspn(shape, "_");
        (void)snprintf(found.template_arguments, MAX_NAME, "<%.*s, cl::mode%s>", size ? size : 1,
                       size ? shape : "1", shape + size);
    } else if (strcmp(name, "async_work_group_strided_copy") == 0) {
        (void)snprintf(found.template_arguments, MAX_NAME, "<%d>",
                       first->space == WF_LLVM_SHARED_SPACE);
    }
    size_t alias = starts_with(name, "atom_") ? strlen("atom") : 0;
    (void)snprintf(found.name, MAX_NAME, "%s%.*s", alias ? "atomic" : "", (int)(length - alias),
                   name + alias);
    return found;
}

/* A function that is left undefined is refused by name where it is called. */
static void define(LLVMValueRef function, wf_bytes *code) {
    mangled m = {.at = wf_llvm_name(function)};
    char name[MAX_NAME];
    size_t length = take(&m, "_Z") && isdigit((unsigned char)*m.at) ? take_number(&m) : 0;
    if (!length || length >= sizeof name || length > strlen(m.at)) {
        return;
    }
    (void)snprintf(name, sizeof name, "%.*s", (int)length, m.at);
    m.at += length;
    type types[MAX_TYPES] = {0};
    unsigned count = 0;
    for (take(&m, "v"); *m.at; count++) {
        if (count == MAX_TYPES || !read_type(&m, &types[count])) {
            return;
        }
    }
    callee called = find_callee(name, types);
    if (!include_definitions(called.name, code)) {
        return;
    }
    LLVMTypeRef result = wf_llvm.GetReturnType(wf_llvm.GlobalGetValueType(function));
    wf_bytes_printf(code, "extern \"C\" ");
    write_result_type(result, code);
    wf_bytes_printf(code, " %s(", wf_llvm_name(function));
    for (unsigned n = 0; n < count; n++) {
        wf_bytes_printf(code, "%s%s ", n ? ", " : "", types[n].value);
        if (types[n].pointer) {
            wf_bytes_printf(code, "[[clang::address_space(%lu)]] *", types[n].space);
        }
        wf_bytes_printf(code, "a%u", n);
    }
    wf_bytes_printf(code, ") { return cl::call<");
    write_result_type(result, code);
    wf_bytes_printf(code, ">(CALLABLE(%s%s)", called.name, called.template_arguments);
    for (unsigned n = 0; n < count; n++) {
        wf_bytes_printf(code, ", (%s%s)a%u", types[n].value, types[n].pointer ? " *" : "", n);
    }
    wf_bytes_printf(code, "); }\n");
}

void wf_define_opencl_builtins(LLVMModuleRef module, wf_bytes *code) {
    WF_EACH_FUNCTION(function, module) {
        if (wf_llvm.IsDeclaration(function)) {
            define(function, code);
        }
    }
}
