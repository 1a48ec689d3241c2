/* Godot's files have a section for each stage, and may have one of versions:
 *
 *     #[versions]
 *     wide = "#define WIDE";
 *
 *     #[compute]
 *     #version 450
 *     #VERSION_DEFINES
 */
#include "compiler/frontends/glsl/engines.h"

#include <string.h>

#define BLANKS " \t"
#define MARK "VERSION_DEFINES"

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static bool is_defined(const weft_kernel_options *options, const char *name, size_t length) {
    for (size_t i = 0; i < options->define_count; i++) {
        if (strcspn(options->defines[i], "=") == length &&
            strncmp(options->defines[i], name, length) == 0) {
            return true;
        }
    }
    return false;
}

/* Takes the string of a line of versions if it is the first, or if the user defines its name. */
static void consider_version(const char *line, const weft_kernel_options *options,
                             const char **chosen) {
    const char *quote = line + strcspn(line, "\"\n");
    if (*quote == '"' && !starts(line, "//") &&
        (!*chosen || is_defined(options, line, strcspn(line, BLANKS "=")))) {
        *chosen = quote + 1;
    }
}

static void append_unescaped(const char *string, wf_bytes *section) {
    for (; *string && *string != '"' && *string != '\n'; string++) {
        bool escaped = *string == '\\' && string[1];
        string += escaped;
        wf_bytes_append(section, escaped && *string == 'n' ? "\n" : string, 1);
    }
}

weft_status wf_take_godot_section(const wf_source *source, const weft_kernel_options *options,
                                  wf_bytes *section) {
    if (!starts(wf_skip_blanks_and_comments(source->code.data), "#[")) {
        return WEFT_OK;
    }
    const char *header = "", *version = NULL;
    bool found = false;
    unsigned number = 1;
    for (const char *line = source->code.data; *line; line = next_line(line), number++) {
        const char *text = line + strspn(line, BLANKS);
        header = starts(text, "#[") ? text : header;
        found |= starts(header, "#[compute]");
        if (starts(header, "#[versions]")) {
            consider_version(text, options, &version);
        }
        if (header == text || !starts(header, "#[compute]")) {
            wf_bytes_printf(section, "\n");
        } else if (starts(text + (*text == '#'), MARK)) {
            append_unescaped(version ? version : "", section);
            wf_bytes_printf(section, "\n#line %u\n", number + 1);
        } else {
            wf_bytes_append(section, line, (size_t)(next_line(line) - line));
        }
    }
    return found ? wf_bytes_status(section)
                 : wf_fail(WEFT_ERROR_COMPILE, "%s has no #[compute] section", source->name);
}
