/* The text of --filter, and which names fit it. */
#include "bench/harness/harness.h"
#include "io/values.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_OFFSET 252

static bool parse_size(const char *text, wf_pattern *parsed) {
    if (strcmp(text, "*") == 0) {
        parsed->sweeps = true;
        return true;
    }
    size_t axis = 0;
    do {
        if (axis == WF_SIZE_AXES || !wf_scan_count(&text, INT32_MAX, &parsed->size[axis]) ||
            parsed->size[axis++] == 0) {
            return false;
        }
    } while (*text++ == 'x');
    return text[-1] == '\0' ||
           (text[-1] == '+' && wf_parse_count(text, MAX_OFFSET, &parsed->offset) &&
            parsed->offset % 4 == 0);
}

static wf_exit parse_pattern(const char *text, size_t length, wf_filter *filter) {
    if (filter->pattern_count == WF_MAX_PATTERNS || length >= WF_NAME_SIZE) {
        return wf_report(WF_EXIT_USAGE, "--filter takes up to %d globs of up to %d bytes",
                         WF_MAX_PATTERNS, WF_NAME_SIZE - 1);
    }
    wf_pattern *parsed = &filter->patterns[filter->pattern_count++];
    parsed->excludes = *text == '!';
    memcpy(parsed->glob, text + parsed->excludes, length - parsed->excludes);
    char *at = strchr(parsed->glob, '@');
    if (at) {
        *at = '\0';
        if (!parse_size(at + 1, parsed)) {
            return wf_report(WF_EXIT_USAGE,
                             "--filter: '%s' is no size; try 4096, 64x128x256, 4096+4 or *",
                             at + 1);
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_filter_parse(const char *text, wf_filter *filter) {
    while (text && *text) {
        size_t length = strcspn(text, ",");
        WF_STEP(parse_pattern(text, length, filter));
        text += length + (text[length] == ',');
    }
    for (size_t i = 0; i < filter->pattern_count; i++) {
        if (!filter->patterns[i].excludes) {
            return WF_EXIT_DONE;
        }
    }
    filter->takes_all = true;
    filter->patterns[filter->pattern_count++].glob[0] = '*';
    return WF_EXIT_DONE;
}

bool wf_pattern_fits(wf_pattern *pattern, const char *area, const char *name) {
    bool fits = fnmatch(pattern->glob, name, 0) == 0 || strcmp(pattern->glob, area) == 0;
    pattern->matched |= fits;
    return fits;
}

bool wf_filter_excludes(wf_filter *filter, const char *area, const char *name) {
    bool excluded = false;
    for (size_t i = 0; i < filter->pattern_count; i++) {
        excluded |=
            wf_pattern_fits(&filter->patterns[i], area, name) && filter->patterns[i].excludes;
    }
    return excluded;
}

bool wf_filter_takes(wf_filter *filter, const char *area, const char *name) {
    bool fits = false;
    for (size_t i = 0; i < filter->pattern_count; i++) {
        fits |= wf_pattern_fits(&filter->patterns[i], area, name);
    }
    return fits && !wf_filter_excludes(filter, area, name);
}
