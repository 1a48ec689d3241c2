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

static const weft_push_member_info *find_member(const weft_kernel_info *kernel, const char *text,
                                                size_t length) {
    for (size_t i = 0; i < kernel->push_member_count; i++) {
        if (is_name(kernel->push_members[i].name, text, length)) {
            return &kernel->push_members[i];
        }
    }
    return NULL;
}

static wf_exit report_no_member(const weft_kernel_info *kernel, const char *name) {
    wf_print_error("%s has no push constant '%s'", kernel->label, name);
    for (size_t i = 0; i < kernel->push_member_count; i++) {
        const weft_push_member_info *member = &kernel->push_members[i];
        fprintf(stderr, "  it has %s: %u %s\n", member->name, member->count,
                weft_type_name(member->type));
    }
    return WF_EXIT_FAILED;
}

wf_exit wf_set_member(const weft_kernel_info *kernel, const char *name, const char *values,
                      void *push, bool *given) {
    const weft_push_member_info *member = find_member(kernel, name, strlen(name));
    uint32_t count = member ? member->count : 1;
    uint32_t first = 0;
    if (!member) {
        member = find_member(kernel, name, split_index(name, &first));
    }
    if (!member || first >= member->count) {
        return report_no_member(kernel, name);
    }
    if (wf_list_length(values) != count) {
        return wf_report(WF_EXIT_USAGE, "%s: takes %u of type %s, and '%s' is a list of %zu", name,
                         count, weft_type_name(member->type), values, wf_list_length(values));
    }
    given[member - kernel->push_members] = true;
    return wf_parse_values(name, values, member->type, member->stride,
                           (char *)push + member->offset + first * member->stride);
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
