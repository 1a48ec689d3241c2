/* Unity's pragmas, which define macros for the whole file:
 *
 *     #pragma kernel Blur WIDE RADIUS=4      for the entry point Blur alone
 *     #pragma multi_compile LOW HIGH         LOW, unless the user defines one of the two
 */
#include "compiler/frontends/hlsl/hlsl.h"

#include <string.h>
#include <strings.h>

typedef struct word {
    const char *text;
    int length;
} word;

/* The next run of characters that are not blank, or an empty one at the end of the line. */
static word next_word(word last) {
    const char *text = last.text + last.length;
    text += strspn(text, " \t");
    size_t length = strcspn(text, " \t\n");
    for (size_t i = 0; i < length; i++) {
        length = text[i] == '/' && (text[i + 1] == '/' || text[i + 1] == '*') ? i : length;
    }
    return (word){text, (int)length};
}

static bool is(word given, const char *text, size_t length) {
    return (size_t)given.length == length && strncmp(given.text, text, length) == 0;
}

/* The word after the next "#pragma" that starts a line, or an empty one with null text. */
static word next_pragma(const char *text) {
    while (*(text = wf_skip_blanks_and_comments(text))) {
        if (*text == '#') {
            word name = next_word((word){text, 1});
            if (is(name, "pragma", strlen("pragma"))) {
                return next_word(name);
            }
        }
        wf_token_kind kind;
        text += wf_measure_token(text, &kind);
    }
    return (word){0};
}

static void define(word macro, wf_bytes *defines) {
    const char *equals = memchr(macro.text, '=', (size_t)macro.length);
    int name = equals ? (int)(equals - macro.text) : macro.length;
    wf_bytes_printf(defines, "#define %.*s %.*s\n", name, macro.text,
                    equals ? macro.length - name - 1 : 1, equals ? equals + 1 : "1");
}

static void define_first_keyword(word first, const weft_kernel_options *options,
                                 wf_bytes *defines) {
    for (word keyword = first; keyword.length; keyword = next_word(keyword)) {
        for (size_t i = 0; i < options->define_count; i++) {
            if (is(keyword, options->defines[i], strcspn(options->defines[i], "="))) {
                return;
            }
        }
    }
    if (strspn(first.text, "_") < (size_t)first.length) { /* underscores stand for no keyword */
        define(first, defines);
    }
}

#define EACH_PRAGMA(hlsl, at)                                                                      \
    for (word at = next_pragma((hlsl)->source->code.data); (at).text; (at) = next_pragma((at).text))

/* With macros, the lines say better than the functions which entry points there are. */
static weft_status choose_entry(wf_hlsl *hlsl) {
    wf_bytes names = {0};
    size_t count = 0;
    bool has_macros = false, has_main = false;
    EACH_PRAGMA(hlsl, pragma) {
        word name = next_word(pragma);
        if (is(pragma, "kernel", strlen("kernel"))) {
            wf_bytes_printf(&names, "%s%.*s", count++ ? ", " : "", name.length, name.text);
            has_macros |= next_word(name).length > 0;
            has_main |= is(name, "main", strlen("main"));
        }
    }
    weft_status status = wf_bytes_status(&names);
    if (status == WEFT_OK && has_macros && (count == 1 || has_main)) {
        hlsl->entry = has_main ? "main" : wf_symbol_printf(&hlsl->symbols, "%s", names.data);
    } else if (status == WEFT_OK && has_macros) {
        status = wf_fail(WEFT_ERROR_INVALID, "%s has several entry points; name one of %s",
                         hlsl->source->name, names.data);
    }
    wf_bytes_free(&names);
    return status;
}

weft_status wf_hlsl_read_unity_pragmas(wf_hlsl *hlsl, wf_bytes *defines) {
    const char *ending = strrchr(hlsl->source->name, '.');
    hlsl->is_for_unity = ending && strcasecmp(ending, ".compute") == 0;
    hlsl->entry = hlsl->source->entry;
    WF_TRY(hlsl->entry ? WEFT_OK : choose_entry(hlsl));
    bool found = false;
    EACH_PRAGMA(hlsl, pragma) {
        word name = next_word(pragma);
        if (wf_is_among(pragma.text, (size_t)pragma.length, "multi_compile multi_compile_local")) {
            define_first_keyword(name, hlsl->options, defines);
        } else if (!found && hlsl->entry && is(pragma, "kernel", strlen("kernel")) &&
                   is(name, hlsl->entry, strlen(hlsl->entry))) {
            found = true;
            for (word macro = next_word(name); macro.length; macro = next_word(macro)) {
                define(macro, defines);
            }
        }
    }
    return wf_bytes_status(defines);
}
