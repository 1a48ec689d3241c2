/* weft-embed, the tool behind CMake's weft_add_kernel(): makes a C header from a kernel. */
#include "base/path.h"
#include "cli/options.h"
#include "io/files.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_CAPACITY = 128, WORDS_PER_LINE = 8 };

/* C has no 16-bit floats, so those members hold their bits. */
static const char *const c_types[] = {
    [WEFT_TYPE_F32] = "float",     [WEFT_TYPE_F16] = "uint16_t", [WEFT_TYPE_BF16] = "uint16_t",
    [WEFT_TYPE_F64] = "double",    [WEFT_TYPE_I8] = "int8_t",    [WEFT_TYPE_U8] = "uint8_t",
    [WEFT_TYPE_I16] = "int16_t",   [WEFT_TYPE_U16] = "uint16_t", [WEFT_TYPE_I32] = "int32_t",
    [WEFT_TYPE_U32] = "uint32_t",  [WEFT_TYPE_I64] = "int64_t",  [WEFT_TYPE_U64] = "uint64_t",
    [WEFT_TYPE_BOOL] = "uint32_t",
};

/* What a kernel may use as a name and the header cannot: the keywords of C and C++, and the macros
 * and types of the headers that it includes. */
static const char reserved_pattern[] =
    "^(alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|compl|"
    "concept|const|constexpr|consteval|constinit|continue|decltype|default|delete|do|double|else|"
    "enum|errno|explicit|export|extern|false|float|for|friend|goto|if|inline|int|linux|long|"
    "mutable|"
    "namespace|new|noexcept|not|not_eq|NULL|nullptr|operator|or|or_eq|private|protected|public|"
    "register|requires|restrict|return|short|signed|sizeof|static|static_assert|struct|switch|"
    "template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union|"
    "unix|unsigned|using|virtual|void|volatile|while|xor|xor_eq|co_(await|return|yield)|"
    "(const|dynamic|reinterpret|static)_cast|(wchar|char(8|16|32)|u?int(8|16|32|64))_t|"
    "_(Alignas|Alignof|Atomic|BitInt|Bool|Complex|Generic|Imaginary|Noreturn|Pragma|Static_assert|"
    "Thread_local|Float[0-9]+x?|Decimal[0-9]+|LP64|WIN32|WIN64)|"
    "(U?INT((_LEAST|_FAST)?(8|16|32|64)|PTR|MAX)|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)_(MIN|MAX|"
    "WIDTH)|"
    "WEFT_.*|weft_padding_.*|__.*|_[A-Z0-9_]*_(H|SOURCE|T))$";

static bool is_reserved(const char *name) {
    static regex_t reserved;
    static bool compiled;
    compiled = compiled || regcomp(&reserved, reserved_pattern, REG_EXTENDED | REG_NOSUB) == 0;
    return !compiled || regexec(&reserved, name, 0, NULL, 0) == 0;
}

typedef struct identifier {
    char text[NAME_CAPACITY];
} identifier;

/* "light.power" becomes light_power, "rows[2]" rows_2, and "new" new_. */
static identifier to_identifier(const char *name) {
    identifier result = {""};
    size_t length = 0;
    if (!isalpha((unsigned char)name[0]) && name[0] != '_') {
        result.text[length++] = '_';
    }
    for (; *name && length < NAME_CAPACITY - 16; name++) {
        if (*name != ']') {
            result.text[length++] = isalnum((unsigned char)*name) ? *name : '_';
        }
    }
    result.text[length] = is_reserved(result.text) ? '_' : '\0';
    return result;
}

/* Members whose names would clash get their offsets too. */
static identifier member_name(const weft_kernel_info *kernel, const weft_push_member_info *member) {
    identifier name = to_identifier(member->name);
    for (size_t i = 0; i < kernel->push_member_count; i++) {
        const weft_push_member_info *other = &kernel->push_members[i];
        if (other != member && strcmp(to_identifier(other->name).text, name.text) == 0) {
            sprintf(strchr(name.text, '\0'), "_at_%u", member->offset);
            break;
        }
    }
    return name;
}

typedef struct scalar {
    const weft_push_member_info *member;
    uint32_t index;
    size_t offset;
} scalar;

/* The first one at `offset` or after it. Members interleave in a row-major matrix. */
static scalar scalar_from(const weft_kernel_info *kernel, size_t offset) {
    scalar first = {.offset = SIZE_MAX};
    for (size_t i = 0; i < kernel->push_member_count; i++) {
        const weft_push_member_info *member = &kernel->push_members[i];
        for (uint32_t j = 0; j < member->count; j++) {
            size_t at = member->offset + j * member->stride;
            first = at >= offset && at < first.offset ? (scalar){member, j, at} : first;
        }
    }
    return first;
}

/* Values with gaps between them, as in std140, become NAME_0, NAME_1 and so on. */
static void print_push_struct(FILE *out, const char *name, const weft_kernel_info *kernel) {
    fprintf(out, "typedef struct %s_push {\n", name);
    size_t end = 0;
    for (scalar next; (next = scalar_from(kernel, end)).member;) {
        const weft_push_member_info *member = next.member;
        size_t size = weft_type_size(member->type);
        if (next.offset > end) {
            fprintf(out, "    uint8_t weft_padding_%zu[%zu];\n", end, next.offset - end);
        }
        fprintf(out, "    %s %s", c_types[member->type], member_name(kernel, member).text);
        if (member->count > 1 && member->stride == size) {
            fprintf(out, "[%u]", member->count);
            size *= member->count;
        } else if (member->count > 1) {
            fprintf(out, "_%u", next.index);
        }
        fputs(";\n", out);
        end = next.offset + size;
    }
    fprintf(out, "} %s_push;\n\n", name);
}

static void print_string(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        fprintf(out, isalnum(*at) || strchr("_.- ", *at) ? "%c" : "\\%03o", *at);
    }
    fputc('"', out);
}

static void print_options(FILE *out, const char *name, const weft_reflection *kernel) {
    fprintf(out, "static inline weft_kernel_options %s_kernel(void) {\n", name);
    fputs("    static const uint32_t spirv[] = {", out);
    for (size_t i = 0; i < kernel->spirv_size / sizeof(uint32_t); i++) {
        fprintf(out, "%s0x%08x,", i % WORDS_PER_LINE ? " " : "\n        ",
                ((const uint32_t *)kernel->spirv)[i]);
    }
    fputs("\n    };\n"
          "    weft_kernel_options options;\n"
          "    memset(&options, 0, sizeof options);\n"
          "    options.source.code = spirv;\n"
          "    options.source.size = sizeof spirv;\n"
          "    options.source.entry = ",
          out);
    print_string(out, kernel->info->entry);
    fprintf(out, ";\n    options.label = \"%s\";\n    return options;\n}\n", name);
}

static void print_header(FILE *out, const char *path, const weft_reflection *kernel) {
    identifier name = to_identifier(wf_file_name(path));
    name.text[strcspn(wf_file_name(path), ".")] = '\0';
    fputs("/* Made by weft-embed. Do not edit. */\n#pragma once\n\n"
          "#include <string.h>\n#include <weft/weft.h>\n\n",
          out);
    if (kernel->info->push_member_count) {
        print_push_struct(out, name.text, kernel->info);
    }
    print_options(out, name.text, kernel);
}

static void print_make_path(FILE *out, const char *path) {
    for (; *path; path++) {
        fprintf(out, "%s%c", *path == '$' ? "$" : strchr(" #:", *path) ? "\\" : "", *path);
    }
}

static void print_dependencies(FILE *out, const wf_options *options,
                               const weft_reflection *kernel) {
    print_make_path(out, options->output_path);
    fputs(": ", out);
    print_make_path(out, options->job.kernel.source.path);
    for (size_t i = 0; i < kernel->include_count; i++) {
        fputc(' ', out);
        print_make_path(out, kernel->includes[i]);
    }
    fputc('\n', out);
}

/* One stream holds the header, the dependencies and their file's name, one after another. */
static wf_exit write_files(const wf_options *options, const weft_reflection *kernel) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return wf_report_no_memory();
    }
    if (wf_has_ending(options->output_path, ".spv")) {
        fwrite(kernel->spirv, 1, kernel->spirv_size, out);
    } else {
        print_header(out, options->output_path, kernel);
    }
    size_t header_end = (size_t)ftell(out);
    print_dependencies(out, options, kernel);
    size_t rules_end = (size_t)ftell(out);
    bool failed = fprintf(out, "%s.d", options->output_path) < 0 || ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return wf_report_no_memory();
    }
    wf_output outputs[] = {
        {options->output_path, .body = {text, header_end}},
        {text + rules_end, .body = {text + header_end, rules_end - header_end}},
    };
    wf_exit result = wf_write_outputs(outputs, 2);
    free(text);
    return result;
}

static bool names_an_identifier(const char *path) {
    const char *name = wf_file_name(path);
    size_t length = strcspn(name, ".");
    return length > 0 && strncmp(to_identifier(name).text, name, length) == 0;
}

static wf_exit embed(const wf_options *options) {
    if (options->help || !options->job.kernel.source.path || !options->output_path ||
        !names_an_identifier(options->output_path)) {
        puts("Usage: weft-embed KERNEL -o NAME.h [OPTION...]\n\n"
             "Writes the C header NAME.h, with NAME_kernel() and the struct NAME_push, and the\n"
             "files that it depends on to NAME.h.d. NAME is a C identifier.\n"
             "With -o NAME.spv, it writes the module itself.\n");
        wf_options_describe(WF_TAKES_EMBED);
        return options->help ? WF_EXIT_DONE : WF_EXIT_USAGE;
    }
    weft_reflection *kernel;
    WF_STEP(wf_report_call(weft_reflect(&options->job.kernel, &kernel)));
    wf_exit result = write_files(options, kernel);
    weft_reflection_release(kernel);
    return result;
}

int main(int argc, char **argv) {
    wf_options options;
    wf_exit result = wf_options_parse(WF_TAKES_EMBED, argc, argv, &options);
    if (result == WF_EXIT_DONE) {
        result = embed(&options);
    }
    wf_options_free(&options);
    return (int)result;
}
