#include "compiler/frontends/text.h"

#include "base/util.h"

#include <string.h>

enum { MAX_DEPTH = 8192 }; /* glslang takes about 600 bytes of stack for each level */

const char *wf_skip_blanks_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\n\v\f");
        if (strncmp(text, "//", 2) == 0) {
            text += strcspn(text, "\n");
        } else if (strncmp(text, "/*", 2) == 0) {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else {
            return text;
        }
    }
}

/* The height of an expression's tree, taking each operator to stand over all that came before. */
typedef struct nesting {
    uint32_t height, open;
    uint16_t outer[MAX_DEPTH + 1]; /* for each open bracket, the least height once it closes */
} nesting;

static void take_character(nesting *state, char character) {
    if (strchr(";{}#", character)) {
        state->height = state->open = 0;
    } else if (strchr("([", character)) {
        state->outer[state->open++] = (uint16_t)state->height;
        state->height = 0;
    } else if (state->open && strchr(",)]", character)) {
        uint16_t *outer = &state->outer[state->open - 1];
        *outer = (uint16_t)wf_max(*outer, state->height);
        state->open -= character != ',';
        state->height = character == ',' ? 0 : wf_max(*outer, state->height + 1);
    } else if (character == ',') {
        state->height = 0;
    } else {
        state->height += strchr("+-*/%&|^<>=?!~", character) != NULL;
    }
}

weft_status wf_check_expressions(const wf_source *source) {
    nesting state = {0};
    const char *start = source->code.data;
    for (const char *at = start; source->code.size > MAX_DEPTH && *at; at++) {
        if (*at == '/' && !*(at = wf_skip_blanks_and_comments(at))) {
            break;
        }
        take_character(&state, *at);
        if (state.height + state.open > MAX_DEPTH) {
            size_t line = 1;
            while (at > start) {
                line += *--at == '\n';
            }
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "%s:%zu: an expression is over %d operators deep; split it up",
                           source->name, line, MAX_DEPTH);
        }
    }
    return WEFT_OK;
}
