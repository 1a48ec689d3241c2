/* The JSON that goes with WGSL for a browser. docs/browser.md describes it. */
#include "base/utf8.h"
#include "compiler/targets/wgsl/writer.h"

/* A byte that is not UTF-8 is read as Latin-1. */
static void write_string(wf_bytes *json, const char *text) {
    wf_bytes_printf(json, "\"");
    for (size_t length; *text; text += length ? length : 1) {
        length = wf_utf8_length(text);
        unsigned char first = (unsigned char)*text;
        if (!length || first < ' ' || first == '"' || first == '\\') {
            wf_bytes_printf(json, "\\u%04x", first);
        } else {
            wf_bytes_append(json, text, length);
        }
    }
    wf_bytes_printf(json, "\"");
}

/* Starts a line for an object in a list, and leaves the object open. */
static void open_item(wf_bytes *json) {
    bool first = json->size && json->data[json->size - 1] == '[';
    wf_bytes_printf(json, "%s\n    {", first ? "" : ",");
}

static void open_resource(wf_bytes *json, const weft_resource_info *resource, uint32_t element) {
    open_item(json);
    wf_bytes_printf(json, "\"names\": [");
    for (size_t n = 0; n < resource->name_count; n++) {
        write_string(json, resource->names[n]);
        wf_bytes_printf(json, ", ");
    }
    wf_bytes_printf(json, "\"%u.%u\"]", resource->set, resource->binding);
    if (element != WF_ABSENT && (resource->count > 1 || resource->unsized)) {
        wf_bytes_printf(json, ", \"element\": %u", element);
    }
}

static void write_layout(const wf_wgsl *w, wf_bytes *json, const wf_wgsl_binding *binding) {
    const wf_ir *ir = w->ir;
    wf_id variable = binding->variable->id;
    const wf_inst *array = wf_def(ir, wf_def(ir, wf_wgsl_pointee(ir, variable))->args[0]);
    bool uniform = array->op == SpvOpTypeArray;
    bool constant = wf_wgsl_decoration(ir, variable, SpvDecorationNonWritable);
    uint64_t size = wf_type_size(ir, array->args[0]) * (uniform ? wf_part_count(ir, array->id) : 1);
    wf_bytes_printf(json, "\"group\": %u, \"binding\": %u, \"type\": \"%s\", \"minSize\": %llu",
                    binding->group, binding->number,
                    uniform    ? "uniform"
                    : constant ? "read-only-storage"
                               : "storage",
                    (unsigned long long)size);
}

static bool is_same(const weft_resource_info *a, const weft_resource_info *b) {
    return a->set == b->set && a->binding == b->binding;
}

/* The first value of a `__constant__` or `__device__` variable, as words. */
static void write_initial(const wf_reflection *reflection, wf_bytes *json,
                          const weft_resource_info *linked) {
    for (size_t n = 0; reflection->parameters && n < reflection->info.resource_count; n++) {
        const weft_resource_info *variable = &reflection->info.resources[n];
        const uint32_t *words = reflection->parameters[n].first_value;
        if (variable->set != WEFT_VARIABLE_SET || !is_same(variable, linked)) {
            continue;
        }
        wf_bytes_printf(json, ", \"size\": %u, \"initial\": [", variable->value_size);
        for (uint32_t k = 0; words && k < wf_divide_up(variable->value_size, sizeof *words); k++) {
            wf_bytes_printf(json, k ? ", %u" : "%u", words[k]);
        }
        wf_bytes_printf(json, "]");
    }
}

/* The parameters of C source have their names only among the public resources. */
static const weft_resource_info *shown(const wf_reflection *reflection,
                                       const weft_resource_info *linked) {
    for (size_t n = 0; n < reflection->info.resource_count; n++) {
        if (is_same(&reflection->info.resources[n], linked)) {
            return &reflection->info.resources[n];
        }
    }
    return linked;
}

static const weft_resource_info *resource_of(const wf_ir *ir, uint32_t slot) {
    return shown(ir->reflection, &ir->reflection->linkage.resources[ir->slots[slot].binding]);
}

static void write_buffers(const wf_wgsl *w, wf_bytes *json) {
    for (uint32_t slot = 0; slot < w->ir->slot_count; slot++) {
        const weft_resource_info *resource = resource_of(w->ir, slot);
        if (w->bindings[slot].variable) {
            open_resource(json, resource, w->ir->slots[slot].element);
            wf_bytes_printf(json, ", ");
            write_layout(w, json, &w->bindings[slot]);
            write_initial(w->ir->reflection, json, resource);
            wf_bytes_printf(json, "}");
        }
    }
}

static void write_images(const wf_reflection *reflection, wf_bytes *json) {
    for (const wf_image_resource *image = reflection->images;
         image < reflection->images + reflection->image_count; image++) {
        weft_format format = (weft_format)image->mode.format;
        for (uint32_t n = 0; image->info->type != WEFT_RESOURCE_SAMPLER && n < image->info->count;
             n++) {
            open_resource(json, shown(reflection, image->info), n);
            wf_bytes_printf(json, ", \"format\": \"%s\", \"texelSize\": %u, \"offset\": %u}",
                            weft_format_name(format), (unsigned)weft_format_size(format),
                            image->extents_at + n * WF_EXTENTS_SIZE);
        }
    }
}

static void close_value(wf_bytes *json, const weft_push_member_info *value) {
    wf_bytes_printf(json, ", \"type\": \"%s\", \"offset\": %u, \"count\": %u, \"stride\": %u}",
                    weft_type_name(value->type), value->offset, value->count, value->stride);
}

static void open_member(wf_bytes *json, const weft_push_member_info *member) {
    open_item(json);
    wf_bytes_printf(json, "\"names\": [");
    write_string(json, member->name);
    wf_bytes_printf(json, "]");
}

/* A parameter of C source that mixes types is bytes. */
static void write_values(const wf_reflection *reflection, wf_bytes *json) {
    const weft_kernel_info *info = &reflection->info;
    for (size_t n = 0; n < info->push_member_count; n++) {
        open_member(json, &info->push_members[n]);
        close_value(json, &info->push_members[n]);
    }
    for (const weft_push_member_info *member = info->uniform_members;
         member < info->uniform_members + info->uniform_member_count; member++) {
        open_member(json, member);
        wf_bytes_printf(json, ", \"buffer\": \"%u.%u\"", member->set, member->binding);
        close_value(json, member);
    }
    for (size_t n = 0; n < info->resource_count; n++) {
        const weft_resource_info *parameter = &info->resources[n];
        if (parameter->type == WEFT_RESOURCE_VALUE) {
            uint32_t types = parameter->scalar_types;
            weft_type type =
                wf_is_power_of_two(types) ? (weft_type)__builtin_ctz(types) : WEFT_TYPE_U8;
            uint32_t size = (uint32_t)weft_type_size(type);
            open_resource(json, parameter, WF_ABSENT);
            close_value(json, &(weft_push_member_info){.type = type,
                                                       .offset = reflection->parameters[n].offset,
                                                       .count = parameter->value_size / size,
                                                       .stride = size});
        }
    }
}

static void write_unused(const wf_wgsl *w, wf_bytes *json) {
    const weft_kernel_info *info = &w->ir->reflection->info;
    for (const weft_resource_info *each = info->resources;
         each < info->resources + info->resource_count; each++) {
        bool used = each->type == WEFT_RESOURCE_VALUE;
        for (uint32_t slot = 0; slot < w->ir->slot_count; slot++) {
            used |= w->bindings[slot].variable && resource_of(w->ir, slot) == each;
        }
        if (!used) {
            open_resource(json, each, WF_ABSENT);
            wf_bytes_printf(json, "}");
        }
    }
}

void wf_wgsl_reflect(const wf_wgsl *w, wf_bytes *json) {
    const wf_ir *ir = w->ir;
    const wf_wgsl_binding *block = &w->bindings[ir->slot_count];
    wf_bytes_printf(json,
                    "{\n  \"version\": 1,\n  \"entryPoint\": \"" WF_ENTRY_NAME "\",\n"
                    "  \"workgroupSize\": [%u, %u, %u],\n  \"buffers\": [",
                    ir->group_size[0], ir->group_size[1], ir->group_size[2]);
    write_buffers(w, json);
    wf_bytes_printf(json, "\n  ],\n  \"arguments\": %s", block->variable ? "{" : "null");
    if (block->variable) {
        write_layout(w, json, block);
    }
    wf_bytes_printf(json, "%s,\n  \"values\": [", block->variable ? "}" : "");
    write_values(ir->reflection, json);
    const weft_kernel_info *info = &ir->reflection->info;
    wf_bytes_printf(json, "\n  ],\n  \"defaults\": %s", info->push_defaults ? "[" : "null");
    for (uint32_t n = 0; info->push_defaults && n < info->push_size; n++) {
        wf_bytes_printf(json, "%u%s", ((const uint8_t *)info->push_defaults)[n],
                        n + 1 < info->push_size ? ", " : "]");
    }
    wf_bytes_printf(json, ",\n  \"images\": [");
    write_images(ir->reflection, json);
    wf_bytes_printf(json, "\n  ],\n  \"unused\": [");
    write_unused(w, json);
    wf_bytes_printf(json, "\n  ]\n}\n");
}
