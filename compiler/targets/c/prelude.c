#include "compiler/targets/c/prelude.h"

#include "compiler/targets/c/emitter.h"

#include <string.h>

extern const weft_source wf_preludes[];
extern const size_t wf_preludes_count;

#define HEADING "\n//: "
#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

/* What each capital of a heading stands for. */
typedef struct words {
    char of['Z' - 'A' + 1][16];
} words;

typedef struct written {
    const struct written *next;
    const char *name;
} written;

typedef struct writer {
    wf_ir *ir;
    const char *const *files;
    wf_bytes *code;
    const written *written;
} writer;

static bool copy_word(char *to, size_t capacity, const char *from, size_t length) {
    if (length == 0 || length >= capacity) {
        return false;
    }
    memcpy(to, from, length);
    to[length] = '\0';
    return true;
}

/* A pattern has `*`, `?` and sets such as `[ui]`, and ends at a comma or a blank. */
static bool fits_pattern(const char *word, const char *pattern) {
    if (*pattern == '*') {
        return fits_pattern(word, pattern + 1) || (*word && fits_pattern(word + 1, pattern));
    }
    if (strchr(", \n", *pattern) || !*word) {
        return strchr(", \n", *pattern) && !*word;
    }
    size_t length = *pattern == '[' ? strcspn(pattern, "]") + 1 : 1;
    return (*pattern == '?' || memchr(pattern, *word, length)) &&
           fits_pattern(word + 1, pattern + length);
}

static bool fits_list(const char *word, const char *list) {
    while (!fits_pattern(word, list)) {
        list += strcspn(list, ", \n");
        if (*list++ != ',') {
            return false;
        }
    }
    return true;
}

static bool fits_heading(const char *name, const char *heading, words *found) {
    while (*heading != ' ' && *heading != '\n') {
        if (*heading != '$') {
            if (*heading++ != *name++) {
                return false;
            }
            continue;
        }
        char letter = heading[1];
        char *word = found->of[letter - 'A'];
        size_t length = strspn(name, LOWER_CASE_AND_DIGITS);
        if (!copy_word(word, sizeof found->of[0], name, length) ||
            ((letter == 'T' || letter == 'U') && !fits_list(word, "[uifb][1368]*\n"))) {
            return false;
        }
        heading += 2;
        name += length;
    }
    for (; *heading == ' '; heading += 1 + strcspn(heading + 1, " \n")) {
        if (!fits_list(found->of[heading[1] - 'A'], heading + 3)) {
            return false;
        }
    }
    return *name == '\0';
}

/* The text of a part, with its words filled in. */
static const char *instantiate(wf_ir *ir, const char *heading, const words *found) {
    const char *from = strchr(heading, '\n') + 1;
    const char *end = strstr(from, "\n\n");
    end = end ? end + 1 : from + strlen(from);
    char *text = wf_ir_alloc(ir, end - from + 1, sizeof found->of[0] / 2);
    for (char *to = text; from < end; from++) {
        if (*from != '$') {
            *to++ = *from;
        } else if (*++from == 'B') {
            to = stpcpy(to, found->of['T' - 'A'] + 1);
        } else {
            to = stpcpy(to, found->of[*from - 'A']);
        }
    }
    return text;
}

static const char *file_text(const writer *w, const char *file) {
    const char *path = wf_c_format(w->ir, "prelude/%s.inc", file);
    for (size_t n = 0; n < wf_preludes_count; n++) {
        if (strcmp(wf_preludes[n].path, path) == 0) {
            return wf_preludes[n].code;
        }
    }
    wf_ir_refuse(w->ir, "this build of Weft lacks %s", path);
}

static const char *find_part(const writer *w, const char *name) {
    words found = {0};
    for (const char *const *file = w->files; *file; file++) {
        for (const char *at = file_text(w, *file); (at = strstr(at, HEADING));) {
            at += strlen(HEADING);
            if (fits_heading(name, at, &found)) {
                return instantiate(w->ir, at, &found);
            }
        }
    }
    wf_ir_refuse(w->ir, "the operation %s is not supported on this device", name + strlen("wf_"));
}

static bool is_written(const writer *w, const char *name, size_t length) {
    for (const written *part = w->written; part; part = part->next) {
        if (strncmp(part->name, name, length) == 0 && part->name[length] == '\0') {
            return true;
        }
    }
    return false;
}

static void write_needs(writer *w, const char *text) {
    for (size_t length = 0; (text = strstr(text, "wf_")); text += length) {
        length = strspn(text, LOWER_CASE_AND_DIGITS "_");
        if (is_written(w, text, length)) {
            continue;
        }
        written *entry = wf_ir_alloc(w->ir, 1, sizeof *entry);
        *entry = (written){w->written, wf_c_format(w->ir, "%.*s", (int)length, text)};
        w->written = entry;
        const char *part = find_part(w, entry->name);
        write_needs(w, part);
        wf_bytes_append(w->code, part, strlen(part));
    }
}

void wf_write_prelude(wf_ir *ir, const char *const *files, const char *text, wf_bytes *code) {
    writer w = {ir, files, code, NULL};
    write_needs(&w, "wf_basics");
    write_needs(&w, text);
}
