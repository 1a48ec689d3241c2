/* Gives resources their bindings and names.
 *
 * As in DXC, a register's number is its binding and its space its set, [[vk::binding]] overrides
 * both, and the rest take the lowest free bindings. If that would put registers of different
 * letters together, each letter gets a range of its own. */
#include "compiler/frontends/hlsl/module.h"

#include <stdio.h>
#include <string.h>

#define COUNTER_SUFFIX "@count"
#define DXC_COUNTER_PREFIX "counter.var."
#define LETTERS "btus"
enum { LETTER_RANGE = 1000 };

static wf_hlsl_resource *find_resource(const wf_hlsl *hlsl, const char *name, size_t length) {
    WF_EACH_RESOURCE(hlsl, resource) {
        if (strlen(resource->compiled_name) == length &&
            strncmp(resource->compiled_name, name, length) == 0) {
            return resource;
        }
    }
    return NULL;
}

/* glslang calls the counter of x "x@count", and DXC "counter.var.x". */
static const wf_hlsl_resource *find_counted(const wf_hlsl *hlsl, const char *name) {
    size_t prefix = strlen(DXC_COUNTER_PREFIX);
    if (strncmp(name, DXC_COUNTER_PREFIX, prefix) == 0) {
        return find_resource(hlsl, name + prefix, strlen(name + prefix));
    }
    const char *suffix = strstr(name, COUNTER_SUFFIX);
    return suffix ? find_resource(hlsl, name, (size_t)(suffix - name)) : NULL;
}

/* Adds what the outline does not list: a counter, the globals, or a resource of a typedef's type.
 */
static wf_hlsl_resource *add_resource(wf_hlsl *hlsl, const char *name) {
    wf_hlsl_resource added = {
        .name = *name == '$' ? "Globals" : name, .compiled_name = name, .binding = WF_HLSL_UNSET};
    const wf_hlsl_resource *counted = find_counted(hlsl, name);
    if (counted) {
        added.name = wf_symbol_printf(&hlsl->symbols, "%s" COUNTER_SUFFIX, counted->name);
        added.counted = counted->name;
        added.set = added.space = counted->placed ? counted->set : counted->space;
        added.binding = counted->counter_binding;
    }
    wf_bytes_append(&hlsl->resources, &added, sizeof added);
    return hlsl->resources.failed
               ? NULL
               : (wf_hlsl_resource *)(hlsl->resources.data + hlsl->resources.size) - 1;
}

/* Removes a decoration and returns its value. */
static uint32_t take_decoration(const wf_editor *module, uint32_t id, SpvDecoration kind) {
    uint32_t *decoration = wf_find_decoration(module, id, WF_NO_MEMBER, kind);
    if (decoration) {
        wf_set_opcode(decoration, SpvOpNop);
    }
    return decoration ? decoration[3] : 0;
}

static weft_status match_variable(wf_hlsl *hlsl, wf_editor *module, const uint32_t *variable) {
    uint32_t id = variable[2];
    uint32_t *own_name = wf_find_name(module, id);
    uint32_t *block_name = wf_find_name(module, wf_block_of(module, variable));
    const char *name = own_name     ? (char *)(own_name + 2)
                       : block_name ? (char *)(block_name + 2)
                                    : "";
    wf_hlsl_resource *resource = find_resource(hlsl, name, strlen(name));
    if (!resource && !(resource = add_resource(hlsl, name))) {
        return wf_out_of_memory();
    }
    if (resource->variable) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s: two resources are called '%s'; rename one",
                       hlsl->source->name, name);
    }
    resource->variable = id;
    uint32_t set = take_decoration(module, id, SpvDecorationDescriptorSet);
    uint32_t binding = take_decoration(module, id, SpvDecorationBinding);
    if (resource->placed) {
        resource->set = set;
        resource->binding = binding;
    }
    if (own_name && block_name) { /* it names a type, which several buffers may share */
        wf_set_opcode(block_name, SpvOpNop);
    }
    if ((own_name || block_name) && strcmp(name, resource->name) != 0) {
        wf_set_opcode(own_name ? own_name : block_name, SpvOpNop);
        wf_add_name(module, id, resource->name);
    }
    return WEFT_OK;
}

static bool is_taken(const wf_hlsl *hlsl, const wf_hlsl_resource *by) {
    WF_EACH_RESOURCE(hlsl, other) {
        bool aliases = by->letter && by->letter == other->letter && !other->placed &&
                       by->number == other->number;
        if (other != by && other->set == by->set && other->binding == by->binding && !aliases) {
            return true;
        }
    }
    return false;
}

/* Returns whether registers then collide. */
static bool number_registers(wf_hlsl *hlsl, uint32_t range) {
    bool collide = false;
    WF_EACH_RESOURCE(hlsl, resource) {
        if (!resource->placed) {
            resource->set = resource->space;
        }
        if (!resource->placed && resource->letter) {
            uint32_t letter = (uint32_t)(strchr(LETTERS, resource->letter) - LETTERS);
            resource->binding = resource->number + range * (1 + letter);
        }
    }
    WF_EACH_RESOURCE(hlsl, resource) {
        collide |= !resource->placed && resource->letter && is_taken(hlsl, resource);
    }
    return collide;
}

/* Numbers the counters of the buffer `counted`, or for null all that are no counters. */
static void take_free_bindings(wf_hlsl *hlsl, const char *counted) {
    const wf_hlsl_resource *previous = NULL;
    WF_EACH_RESOURCE(hlsl, resource) {
        if (resource->binding == WF_HLSL_UNSET && resource->counted == counted) {
            resource->binding = previous && previous->set == resource->set ? previous->binding : 0;
            while (is_taken(hlsl, resource)) {
                resource->binding++;
            }
            previous = resource;
        }
    }
}

static weft_status number(wf_hlsl *hlsl) {
    if (number_registers(hlsl, 0) && number_registers(hlsl, LETTER_RANGE)) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "%s: its registers collide; keep their numbers under %d, or use [[vk::binding]]",
            hlsl->source->name, LETTER_RANGE);
    }
    take_free_bindings(hlsl, NULL);
    WF_EACH_RESOURCE(hlsl, resource) {
        take_free_bindings(hlsl, resource->name);
    }
    return WEFT_OK;
}

static uint32_t uint_type(wf_editor *module) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpTypeInt && at[2] == 32 && at[3] == 0) {
            return at[1];
        }
    }
    WF_EMIT(&module->globals, SpvOpTypeInt, module->bound, 32, 0);
    return module->bound++;
}

/* A stand-in for a buffer that was optimised away, so that binding it by name stays harmless. */
static uint32_t add_unused(wf_editor *module, const wf_hlsl_resource *resource, uint32_t member) {
    uint32_t storage = resource->uniform ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
    uint32_t block = module->bound++;
    uint32_t pointer = module->bound++;
    uint32_t variable = module->bound++;
    WF_EMIT(&module->decorations, SpvOpDecorate, block, SpvDecorationBlock);
    WF_EMIT(&module->decorations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    WF_EMIT(&module->globals, SpvOpTypeStruct, block, member);
    WF_EMIT(&module->globals, SpvOpTypePointer, pointer, storage, block);
    WF_EMIT(&module->globals, SpvOpVariable, pointer, variable, storage);
    wf_add_name(module, variable, resource->name);
    return variable;
}

static void decorate(wf_editor *module, const wf_hlsl_resource *resource, uint32_t id) {
    WF_EMIT(&module->decorations, SpvOpDecorate, id, SpvDecorationDescriptorSet, resource->set);
    WF_EMIT(&module->decorations, SpvOpDecorate, id, SpvDecorationBinding, resource->binding);
    if (resource->letter) {
        char name[32];
        snprintf(name, sizeof name, resource->space ? "%c%u,space%u" : "%c%u", resource->letter,
                 resource->number, resource->space);
        wf_add_name(module, id, name);
    }
}

weft_status wf_hlsl_bind(wf_hlsl *hlsl, wf_editor *module) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpVariable &&
            wf_find_decoration(module, at[2], WF_NO_MEMBER, SpvDecorationBinding)) {
            WF_TRY(match_variable(hlsl, module, at));
        }
    }
    WF_TRY(number(hlsl));
    uint32_t member = uint_type(module);
    WF_EACH_RESOURCE(hlsl, resource) {
        if (resource->variable || resource->buffer) {
            decorate(module, resource,
                     resource->variable ? resource->variable
                                        : add_unused(module, resource, member));
        }
    }
    return WEFT_OK;
}
