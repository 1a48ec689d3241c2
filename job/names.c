#include "job/names.h"

#include "io/values.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Returns the length of `text` less a final "[INDEX]". */
static size_t split_index(const char *text, uint32_t *index) {
    const char *bracket = strrchr(text, '[');
    const char *cursor = bracket ? bracket + 1 : "";
    uint64_t value;
    if (wf_scan_count(&cursor, UINT32_MAX, &value) && strcmp(cursor, "]") == 0) {
        *index = (uint32_t)value;
        return (size_t)(bracket - text);
    }
    return strlen(text);
}

static wf_exit find_by_number(const weft_kernel_info *kernel, size_t length, wf_job_slot *slot) {
    const char *cursor = slot->text;
    uint64_t set = 0;
    uint64_t binding = 0;
    bool valid = wf_scan_count(&cursor, UINT32_MAX, &binding);
    if (valid && *cursor == '.') {
        set = binding;
        cursor++;
        valid = wf_scan_count(&cursor, UINT32_MAX, &binding);
    }
    if (!valid || cursor != slot->text + length) {
        return wf_report(
            WF_EXIT_USAGE,
            "'%s' is not a slot: write BINDING, SET.BINDING, SET.BINDING[INDEX] or a name",
            slot->text);
    }
    slot->located = true;
    slot->place.set = (uint32_t)set;
    slot->place.binding = (uint32_t)binding;
    for (size_t i = 0; i < kernel->resource_count; i++) {
        if (kernel->resources[i].set == set && kernel->resources[i].binding == binding) {
            slot->resource = &kernel->resources[i];
        }
    }
    return WF_EXIT_DONE;
}

static bool is_name(const char *name, const char *text, size_t length) {
    return strncmp(name, text, length) == 0 && name[length] == '\0';
}

static bool has_name(const weft_resource_info *resource, const char *text, size_t length) {
    for (size_t i = 0; i < resource->name_count; i++) {
        if (is_name(resource->names[i], text, length)) {
            return true;
        }
    }
    return false;
}

static wf_exit find_by_name(const weft_kernel_info *kernel, size_t length, wf_job_slot *slot) {
    for (size_t i = 0; i < kernel->resource_count; i++) {
        const weft_resource_info *resource = &kernel->resources[i];
        if (!has_name(resource, slot->text, length)) {
            continue;
        }
        if (slot->located) {
            return wf_report(WF_EXIT_FAILED, "%s: '%s' names both %u.%u and %u.%u; use a number",
                             kernel->label, slot->text, slot->place.set, slot->place.binding,
                             resource->set, resource->binding);
        }
        slot->located = true;
        slot->place.set = resource->set;
        slot->place.binding = resource->binding;
        slot->resource = resource;
    }
    return WF_EXIT_DONE;
}

wf_exit wf_find_slot(const weft_kernel_info *kernel, const char *text, wf_job_slot *slot) {
    *slot = (wf_job_slot){.text = text};
    size_t length = split_index(text, &slot->place.element);
    bool named = text[0] == '_' || isalpha((unsigned char)text[0]) || (unsigned char)text[0] > 127;
    return named ? find_by_name(kernel, length, slot) : find_by_number(kernel, length, slot);
}

bool wf_same_slot(const wf_job_slot *a, const wf_job_slot *b) {
    if (!a->located || !b->located) {
        return strcmp(a->text, b->text) == 0;
    }
    return a->place.set == b->place.set && a->place.binding == b->place.binding &&
           a->place.element == b->place.element;
}

static size_t member_count(const weft_kernel_info *kernel) {
    return kernel->push_member_count + kernel->uniform_member_count;
}

const weft_push_member_info *wf_member_at(const weft_kernel_info *kernel, size_t n) {
    size_t pushed = kernel->push_member_count;
    return n < pushed ? &kernel->push_members[n] : &kernel->uniform_members[n - pushed];
}

/* Returns member_count() if it is not there. */
static size_t find_member(const weft_kernel_info *kernel, const char *text, size_t length,
                          size_t n) {
    while (n < member_count(kernel) && !is_name(wf_member_at(kernel, n)->name, text, length)) {
        n++;
    }
    return n;
}

static wf_exit report_no_member(const weft_kernel_info *kernel, const char *name) {
    wf_print_error("%s has no push constant %s'%s'", kernel->label,
                   kernel->uniform_member_count ? "or uniform " : "", name);
    for (size_t n = 0; n < member_count(kernel); n++) {
        const weft_push_member_info *member = wf_member_at(kernel, n);
        fprintf(stderr, "  it has %s: %u %s\n", member->name, member->count,
                weft_type_name(member->type));
    }
    return WF_EXIT_FAILED;
}

wf_exit wf_find_member(const weft_kernel_info *kernel, const char *name, size_t *position,
                       weft_push_member_info *part) {
    size_t length = strlen(name), n = find_member(kernel, name, length, 0);
    bool whole = n < member_count(kernel);
    uint32_t first = 0;
    if (!whole) {
        length = split_index(name, &first);
        n = find_member(kernel, name, length, 0);
    }
    if (n == member_count(kernel) || first >= wf_member_at(kernel, n)->count) {
        return report_no_member(kernel, name);
    }
    if (n >= kernel->push_member_count &&
        find_member(kernel, name, length, n + 1) < member_count(kernel)) {
        return wf_report(WF_EXIT_FAILED,
                         "%s: two uniform buffers have a '%s'; bind them from files", kernel->label,
                         name);
    }
    *position = n;
    *part = *wf_member_at(kernel, n);
    part->name = name;
    part->offset += first * part->stride;
    part->count = whole ? part->count : 1;
    return WF_EXIT_DONE;
}

wf_exit wf_set_member(const weft_push_member_info *member, const char *values, void *block) {
    if (wf_list_length(values) != member->count) {
        return wf_report(WF_EXIT_USAGE, "%s: takes %u of type %s, and '%s' is a list of %zu",
                         member->name, member->count, weft_type_name(member->type), values,
                         wf_list_length(values));
    }
    return wf_parse_values(member->name, values, member->type, member->stride,
                           (char *)block + member->offset);
}

void wf_print_compiler_warnings(void) {
    const char *warnings = weft_last_warnings();
    if (*warnings) {
        wf_print_error("%.*s", (int)strlen(warnings) - 1, warnings); /* less its last line end */
    }
}

void wf_check_constants(const weft_kernel_info *kernel, const weft_kernel_options *given) {
    for (size_t i = 0; i < given->constant_count; i++) {
        size_t n = 0;
        while (n < kernel->constant_count &&
               kernel->constants[n].value.id != given->constants[i].id) {
            n++;
        }
        if (n == kernel->constant_count) {
            wf_print_error(
                "warning: %s has no specialization constant %u, so that --spec is ignored",
                kernel->label, given->constants[i].id);
        }
    }
}
