/* Reflection: the resources, push constants and specialization constants that weft_kernel_info
 * lists. */
#include "compiler/frontends/overrides.h"
#include "compiler/frontends/signature.h"
#include "compiler/frontends/spirv/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NAME_SIZE 1024
#define MAX_UNIFORM_MEMBERS 1024 /* of one block */

typedef struct reflector {
    wf_reader *reader;
    weft_kernel_info *info;
    wf_kept **kept;
} reflector;

void *wf_keep(wf_ir *ir, wf_kept **kept, size_t count, size_t size) {
    wf_kept *added = calloc(1, sizeof *added + count * size);
    if (!added) {
        wf_ir_fail(ir, WEFT_ERROR_OUT_OF_MEMORY, "out of host memory");
    }
    added->next = *kept;
    *kept = added;
    return added->data;
}

static void *keep(const reflector *r, size_t count, size_t size) {
    return wf_keep(r->reader->ir, r->kept, count, size);
}

static const char *keep_text(const reflector *r, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(keep(r, size, 1), text, size);
}

static const char *name_in(const wf_source_annotation *note) {
    const char *name = (const char *)(note->words + 2);
    return wf_opcode(note->words) == SpvOpName && *name ? name : NULL;
}

static weft_type public_type(const uint32_t *type) {
    static const weft_type integers[][2] = {{WEFT_TYPE_U8, WEFT_TYPE_I8},
                                            {WEFT_TYPE_U16, WEFT_TYPE_I16},
                                            {WEFT_TYPE_U32, WEFT_TYPE_I32},
                                            {WEFT_TYPE_U64, WEFT_TYPE_I64}};
    switch (wf_opcode(type)) {
    case SpvOpTypeBool:
        return WEFT_TYPE_BOOL;
    case SpvOpTypeInt:
        return integers[__builtin_ctz(type[2] / 8)][type[3] != 0];
    case SpvOpTypeFloat:
        if (wf_length(type) > 3) {
            return WEFT_TYPE_BF16;
        }
        return type[2] == 16 ? WEFT_TYPE_F16 : type[2] == 32 ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    default:
        return WEFT_TYPE_U64; /* a buffer address */
    }
}

/* ---- Resources ---- */

/* What the code does with one declaration. */
typedef struct usage {
    const wf_resource *buffer;
    wf_declaration ids;
    bool used;
    uint32_t access, alignment;
} usage;

static int compare_usages(const void *left, const void *right) {
    const wf_resource *a = ((const usage *)left)->buffer;
    const wf_resource *b = ((const usage *)right)->buffer;
    if (a->set != b->set) {
        return a->set < b->set ? -1 : 1;
    }
    if (a->binding != b->binding) {
        return a->binding < b->binding ? -1 : 1;
    }
    return (a > b) - (a < b);
}

static usage *find_usages(const wf_reader *reader) {
    wf_ir *ir = reader->ir;
    usage *usages = wf_ir_alloc(ir, ir->resource_count, sizeof *usages);
    for (uint32_t n = 0; n < ir->resource_count; n++) {
        usages[n].buffer = &ir->resources[n];
        usages[n].ids = reader->declarations[n];
        usages[n].used =
            usages[n].buffer->samples && usages[n].buffer->type == WEFT_RESOURCE_SAMPLER;
    }
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst)) {
            wf_place place = wf_place_of(ir, inst);
            usage *of = &usages[place.slot];
            of->used = true;
            of->access |= wf_place_access(inst);
            if (wf_place_access(inst)) {
                of->alignment =
                    (uint32_t)wf_max(of->alignment, wf_scalar_width(ir, place.pointee) / 8);
            }
        } else if (inst->op == WF_OP_PLACE && inst->args[WF_PLACE_SLOT]) {
            usages[inst->args[WF_PLACE_SLOT] - WF_EXTENTS_OF(0)].used = true;
        }
    }
    qsort(usages, ir->resource_count, sizeof *usages, compare_usages);
    return usages;
}

/* Lists an id's names in the module's order, which is the reverse of its notes'. */
static size_t gather_names(const wf_reader *reader, uint32_t id, const char **names, size_t count) {
    size_t end = count;
    for (const wf_source_annotation *note = reader->entries[id].notes; note; note = note->next) {
        end += name_in(note) != NULL;
    }
    count = end;
    for (const wf_source_annotation *note = reader->entries[id].notes; names && note;
         note = note->next) {
        if (name_in(note)) {
            names[--count] = name_in(note);
        }
    }
    return end;
}

static size_t gather_all_names(const wf_reader *reader, const usage *first, const usage *end,
                               const char **names) {
    size_t count = 0;
    for (const usage *each = first; each < end; each++) {
        count = gather_names(reader, each->ids.variable, names, count);
        count = gather_names(reader, each->ids.block_type, names, count);
    }
    return count;
}

static void name_resource(const reflector *r, weft_resource_info *resource, const usage *first,
                          const usage *end) {
    size_t count = gather_all_names(r->reader, first, end, NULL);
    const char **names = keep(r, count, sizeof *names);
    gather_all_names(r->reader, first, end, names);
    for (size_t n = 0; n < count && names[n]; n++) {
        size_t same = 0;
        while (same < resource->name_count && strcmp(names[same], names[n]) != 0) {
            same++;
        }
        if (same == resource->name_count) {
            names[resource->name_count++] = keep_text(r, names[n]);
        }
    }
    resource->names = names;
}

static bool is_buffer(weft_resource_type type) {
    return type == WEFT_RESOURCE_STORAGE_BUFFER || type == WEFT_RESOURCE_UNIFORM_BUFFER;
}

/* Of two types, a resource takes the one that allows more, which has the lower number. */
static void merge_type(wf_ir *ir, weft_resource_info *resource, const wf_resource *declaration) {
    if (resource->used && resource->count &&
        is_buffer(resource->type) != is_buffer(declaration->type)) {
        wf_ir_refuse(ir, "binding %u of set %u is used both as a buffer and as an image or sampler",
                     resource->binding, resource->set);
    }
    if (!resource->count || declaration->type < resource->type) {
        resource->type = declaration->type;
        resource->format = declaration->format;
        resource->image_kind = declaration->kind;
    }
    resource->dimensions = (uint32_t)wf_max(resource->dimensions, declaration->dimensions);
}

/* Several declarations may share a binding. Those that the code uses decide what the resource is,
 * and if it uses none, all of them do. */
static void merge_usages(wf_ir *ir, weft_resource_info *resource, const usage *first,
                         const usage *end) {
    *resource = (weft_resource_info){
        .set = first->buffer->set, .binding = first->buffer->binding, .alignment = 1};
    for (const usage *each = first; each < end; each++) {
        resource->used |= each->used;
    }
    for (const usage *each = first; each < end; each++) {
        if (each->used == resource->used) {
            merge_type(ir, resource, each->buffer);
            resource->count = (uint32_t)wf_max(resource->count, each->buffer->count);
            resource->alignment = (uint32_t)wf_max(resource->alignment, each->alignment);
            resource->access |= each->access;
            resource->unsized |= each->buffer->unsized;
        }
    }
}

static void reflect_resources(const reflector *r) {
    const usage *first = find_usages(r->reader);
    const usage *last = first + r->reader->ir->resource_count;
    weft_resource_info *resources = keep(r, r->reader->ir->resource_count, sizeof *resources);
    r->info->resources = resources;
    const wf_contents *types = wf_describe_types(r->reader);

    for (const usage *end = first; first < last; first = end) {
        while (end < last && end->buffer->set == first->buffer->set &&
               end->buffer->binding == first->buffer->binding) {
            end++;
        }
        weft_resource_info *resource = &resources[r->info->resource_count++];
        merge_usages(r->reader->ir, resource, first, end);
        name_resource(r, resource, first, end);
        for (const usage *each = first; each < end; each++) {
            if (is_buffer(each->buffer->type) && each->ids.block_type) {
                wf_add_contents(r->reader, types, each->ids.block_type, resource);
            }
        }
    }
}

/* Gives slots and arguments to the used resources, and takes the log out of the public ones. */
static void link_resources(const reflector *r, wf_reflection *reflection) {
    weft_kernel_info *info = r->info;
    weft_resource_info *linked = keep(r, info->resource_count, sizeof *linked);
    size_t count = 0;
    uint64_t slots = 0;
    uint64_t images = 0;
    uint64_t end = wf_round_up(info->push_size, 4);
    for (const weft_resource_info *each = info->resources;
         each < info->resources + info->resource_count; each++) {
        bool sampler = each->type == WEFT_RESOURCE_SAMPLER;
        if (each->used && !is_buffer(each->type)) {
            images += sampler ? 1 : each->count;
            if (images > WF_MAX_IMAGES) {
                wf_ir_refuse(r->reader->ir, "the kernel uses over %d images and samplers",
                             WF_MAX_IMAGES);
            }
            reflection->images[reflection->image_count++] = (wf_image_resource){
                each, (uint32_t)slots, (uint32_t)end, .mode.format = (uint8_t)each->format};
            end += sampler ? 0 : each->count * WF_EXTENTS_SIZE;
        }
        if (each->used && !sampler) {
            linked[count] = *each;
            linked[count++].type =
                is_buffer(each->type) ? each->type : WEFT_RESOURCE_STORAGE_BUFFER;
            slots += each->count;
        }
    }
    if (slots > WEFT_MAX_BINDINGS) {
        wf_ir_refuse(r->reader->ir, "the kernel uses %llu buffers; the limit is %d",
                     (unsigned long long)slots, WEFT_MAX_BINDINGS);
    }
    reflection->argument_size = images ? (uint32_t)end : info->push_size;
    reflection->logs = info->resources[--info->resource_count].used;
    reflection->linkage = *info;
    reflection->linkage.resources = linked;
    reflection->linkage.resource_count = count;
}

/* ---- Push constants and uniform buffers ---- */

static bool is_scalar(const uint32_t *type) {
    uint32_t op = wf_opcode(type);
    return op == SpvOpTypeInt || op == SpvOpTypeFloat || op == SpvOpTypeBool ||
           op == SpvOpTypePointer;
}

typedef struct member_list {
    weft_push_member_info *members; /* If this is null, they are only counted. */
    size_t count, most;             /* Listing ends soon after `most`. */
} member_list;

static void list_members(const reflector *r, const wf_memory_layout *layout, char *name,
                         member_list *list) {
    wf_reader *reader = r->reader;
    const uint32_t *type = wf_words(reader, layout->type);
    bool structure = wf_opcode(type) == SpvOpTypeStruct;
    uint32_t count = wf_part_count(reader->ir, wf_read_type(reader, layout->type));
    if (is_scalar(type) || (!structure && is_scalar(wf_words(reader, type[2])))) {
        if (list->members) {
            list->members[list->count] = (weft_push_member_info){
                .name = keep_text(r, name),
                .type = public_type(count ? wf_words(reader, type[2]) : type),
                .offset = (uint32_t)layout->offset,
                .count = count ? count : 1,
                .stride = (uint32_t)(count ? wf_part_stride(reader, layout)
                                           : wf_layout_end(reader, layout) - layout->offset)};
        }
        list->count++;
        return;
    }
    size_t length = strlen(name);
    wf_descend(reader);
    for (uint32_t n = 0; n < count && list->count <= list->most; n++) {
        if (structure) {
            const char *own = wf_members(reader, layout->type)[n].name;
            bool wraps = count == 1 && !*own; /* Slang puts arrays in such structs. */
            (void)snprintf(name + length, MAX_NAME_SIZE - length, "%s%s",
                           length && !wraps ? "." : "", own);
        } else {
            (void)snprintf(name + length, MAX_NAME_SIZE - length, "[%u]", n);
        }
        wf_memory_layout part = wf_part_layout(reader, layout, n);
        list_members(r, &part, name, list);
    }
    wf_ascend(reader);
    name[length] = '\0';
}

/* A block of push constants counts even if it is unused, unless it may belong to another entry
 * point. */
static uint32_t find_push_variable(const wf_reader *reader) {
    uint32_t found = 0;
    uint32_t entry_points = 0;
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        entry_points += wf_opcode(words) == SpvOpEntryPoint;
        if (wf_opcode(words) == SpvOpVariable && words[3] == SpvStorageClassPushConstant) {
            found = words[2];
        }
    }
    return reader->push_variable || entry_points > 1 ? reader->push_variable : found;
}

static void reflect_push_defaults(const reflector *r) {
    size_t start = strlen(WF_DEFAULTS_NOTE);
    WF_EACH_WORDS(words, r->reader->words + WF_HEADER_WORDS, r->reader->first_function) {
        const char *note =
            wf_opcode(words) == SpvOpModuleProcessed ? (const char *)(words + 1) : "";
        if (strncmp(note, WF_DEFAULTS_NOTE, start) == 0) {
            uint8_t *bytes = keep(r, r->info->push_size, 1);
            for (size_t n = 0; n < wf_min(r->info->push_size, strlen(note + start) / 2); n++) {
                const char digits[] = {note[start + 2 * n], note[start + 2 * n + 1], '\0'};
                bytes[n] = (uint8_t)strtoul(digits, NULL, 16);
            }
            r->info->push_defaults = bytes;
        }
    }
}

static void reflect_push(const reflector *r) {
    wf_reader *reader = r->reader;
    uint32_t variable = find_push_variable(reader);
    if (!variable) {
        return;
    }
    wf_memory_layout block = {.type = wf_words(reader, reader->entries[variable].type)[3]};
    uint64_t size = wf_layout_end(reader, &block);
    if (size > WEFT_MAX_PUSH_SIZE) {
        wf_ir_refuse(reader->ir, "the kernel has %llu bytes of push constants; the limit is %d",
                     (unsigned long long)size, WEFT_MAX_PUSH_SIZE);
    }
    r->info->push_size = (uint32_t)size;
    char name[MAX_NAME_SIZE] = "";
    member_list list = {.most = SIZE_MAX};
    list_members(r, &block, name, &list);
    list = (member_list){keep(r, list.count, sizeof *list.members), 0, SIZE_MAX};
    list_members(r, &block, name, &list);
    r->info->push_members = list.members;
    r->info->push_member_count = list.count;
    reflect_push_defaults(r);
}

static void list_uniform_members(const reflector *r, const usage *usages, member_list *list) {
    for (const usage *each = usages; each < usages + r->reader->ir->resource_count; each++) {
        if (!each->used || each->buffer->type != WEFT_RESOURCE_UNIFORM_BUFFER ||
            each->buffer->count != 1 || !each->ids.block_type) {
            continue;
        }
        const wf_memory_layout block = {.type = each->ids.block_type};
        char name[MAX_NAME_SIZE] = "";
        member_list own = {.most = MAX_UNIFORM_MEMBERS};
        list_members(r, &block, name, &own);
        if (own.count > own.most) {
            continue;
        }
        size_t first = list->count;
        list_members(r, &block, name, list);
        for (size_t i = first; list->members && i < list->count; i++) {
            list->members[i].set = each->buffer->set;
            list->members[i].binding = each->buffer->binding;
        }
    }
}

static void reflect_uniforms(const reflector *r) {
    const usage *usages = find_usages(r->reader);
    member_list list = {.most = SIZE_MAX};
    list_uniform_members(r, usages, &list);
    list = (member_list){keep(r, list.count, sizeof *list.members), 0, SIZE_MAX};
    list_uniform_members(r, usages, &list);
    r->info->uniform_members = list.members;
    r->info->uniform_member_count = list.count;
}

/* ---- Specialization constants ---- */

static weft_constant_info describe_constant(const reflector *r, uint32_t id, uint32_t number) {
    wf_reader *reader = r->reader;
    const uint32_t *type = wf_words(reader, reader->entries[id].type);
    weft_constant_info constant = {.name = "", .type = public_type(type), .value.id = number};
    for (const wf_source_annotation *note = reader->entries[id].notes; note; note = note->next) {
        constant.name = name_in(note) ? keep_text(r, name_in(note)) : constant.name;
    }
    uint64_t bits = wf_read_constant(reader, id);
    if (constant.type == WEFT_TYPE_BF16) {
        constant.value.real = wf_float_value(bits << 16, 32);
    } else if (wf_opcode(type) == SpvOpTypeFloat) {
        constant.value.real = wf_float_value(bits, type[2]);
    } else {
        bool is_signed = wf_is_signed(reader, reader->entries[id].type);
        constant.value.integer = is_signed ? wf_sign_extend(bits, type[2]) : (int64_t)bits;
    }
    return constant;
}

/* By id, and of two with one id the named one first. */
static int compare_constants(const void *left, const void *right) {
    const weft_constant_info *a = left;
    const weft_constant_info *b = right;
    if (a->value.id != b->value.id) {
        return a->value.id < b->value.id ? -1 : 1;
    }
    return strcmp(b->name, a->name);
}

static bool gives_id(const uint32_t *words) {
    return wf_opcode(words) == SpvOpDecorate && words[2] == SpvDecorationSpecId;
}

static void reflect_constants(const reflector *r) {
    const wf_reader *reader = r->reader;
    size_t count = 0;
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        count += gives_id(words);
    }
    weft_constant_info *constants = keep(r, count, sizeof *constants);
    count = 0;
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        if (gives_id(words) && reader->entries[words[1]].type) {
            constants[count++] = describe_constant(r, words[1], words[3]);
        }
    }
    qsort(constants, count, sizeof *constants, compare_constants);
    r->info->constants = constants;
    for (size_t n = 0; n < count; n++) {
        if (!n || constants[n].value.id != constants[r->info->constant_count - 1].value.id) {
            constants[r->info->constant_count++] = constants[n];
        }
    }
}

static const weft_constant_info *find_missing_constant(const reflector *r) {
    const wf_reader *reader = r->reader;
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        bool missing = gives_id(words) && wf_is_marked(reader, words[1], WF_CONSTANT_IS_REQUIRED);
        for (size_t n = 0; missing && n < reader->options->constant_count; n++) {
            missing = reader->options->constants[n].id != words[3];
        }
        for (size_t n = 0; missing && n < r->info->constant_count; n++) {
            if (r->info->constants[n].value.id == words[3]) {
                return &r->info->constants[n];
            }
        }
    }
    return NULL;
}

void wf_reflect(wf_reader *reader, wf_reflection *reflection, wf_kept **kept) {
    reflector r = {reader, &reflection->info, kept};
    r.info->entry = keep_text(&r, (const char *)(reader->entry_point + 3));
    reflect_resources(&r);
    reflect_push(&r);
    reflect_uniforms(&r);
    reflect_constants(&r);
    reflection->missing_constant = find_missing_constant(&r);
    link_resources(&r, reflection);
    if (reader->ir->from_c) {
        wf_reflect_signature(reader, reflection, kept);
    }
}
