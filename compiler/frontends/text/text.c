#include "compiler/frontends/text/text.h"

#include <string.h>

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

bool wf_is_among(const char *text, size_t length, const char *choices) {
    for (const char *at = choices; length && (at = strchr(at, *text)); at++) {
        if ((at == choices || at[-1] == ' ') && strncmp(at, text, length) == 0 &&
            (at[length] == ' ' || !at[length])) {
            return true;
        }
    }
    return false;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* Bytes outside ASCII count as letters, so that a name in another script stays one token. */
static bool is_in_word(char character) {
    int lower = character | ('a' - 'A');
    return is_digit(character) || (lower >= 'a' && lower <= 'z') || character == '_' ||
           (character & 0x80);
}

static size_t number_length(const char *text) {
    bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    size_t length = 1;
    while (is_in_word(text[length]) || text[length] == '.' ||
           (!hexadecimal && (text[length] == '+' || text[length] == '-') &&
            strchr("eE", text[length - 1]))) {
        length++;
    }
    return length;
}

static size_t mark_length(const char *text) {
    if (*text == '"') {
        size_t length = 1;
        while (text[length] && !strchr("\"\n", text[length])) {
            length += 1 + (text[length] == '\\' && text[length + 1] == '"');
        }
        return length + (text[length] == '"');
    }
    if (!text[1] || text[1] == ' ') {
        return 1;
    }
    return text[2] && wf_is_among(text, 3, "<<= >>= ...") ? 3
           : wf_is_among(text, 2, "<< >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^= :: ##")
               ? 2
               : 1;
}

size_t wf_measure_token(const char *text, wf_token_kind *kind) {
    if (is_digit(text[*text == '.'])) {
        *kind = WF_TOKEN_NUMBER;
        return number_length(text);
    }
    size_t length = 0;
    while (is_in_word(text[length])) {
        length++;
    }
    *kind = length ? WF_TOKEN_WORD : *text ? WF_TOKEN_MARK : WF_TOKEN_END;
    return *kind == WF_TOKEN_MARK ? mark_length(text) : length;
}
