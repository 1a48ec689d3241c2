/* Gives resources their bindings and names.
 *
 * As in DXC, a register's number is its binding and its space its set, [[vk::binding]] overrides
 * both, and the rest take the lowest free bindings. If that would put registers of different
 * letters together, each letter gets a range of its own. */
#include "compiler/frontends/hlsl/module.h"

#include <stdio.h>
#include <string.h>

#define COUNTER_SUFFIX "@count"
#define LETTERS "btus"
enum { LETTER_RANGE = 1000 };

static uint32_t *find_name(const wf_hlsl_module *module, uint32_t id) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpName && at[1] == id && at[2]) {
            return at;
        }
    }
    return NULL;
}

static void add_name(wf_hlsl_module *module, uint32_t id, const char *name) {
    uint32_t operands[1 + WF_HLSL_NAME_SIZE / sizeof(uint32_t)] = {id};
    memcpy(operands + 1, name, strlen(name) + 1);
    wf_hlsl_emit(&module->names, SpvOpName, operands, 2 + strlen(name) / sizeof(uint32_t));
}

static wf_hlsl_resource *find_resource(const wf_hlsl *hlsl, const char *name, size_t length) {
    WF_EACH_RESOURCE(hlsl, resource) {
        if (strlen(resource->name) == length && strncmp(resource->name, name, length) == 0) {
            return resource;
        }
    }
    return NULL;
}

/* A resource that the outline does not know: a counter, the loose uniforms, or a typedef's. */
static wf_hlsl_resource *add_resource(wf_hlsl *hlsl, const char *name) {
    wf_hlsl_resource added = {.binding = WF_HLSL_UNSET};
    snprintf(added.name, sizeof added.name, "%s", name);
    const char *suffix = strstr(name, COUNTER_SUFFIX);
    const wf_hlsl_resource *counted =
        suffix ? find_resource(hlsl, name, (size_t)(suffix - name)) : NULL;
    if (counted) {
        added.set = added.space = counted->placed ? counted->set : counted->space;
        added.binding = counted->counter_binding;
    }
    wf_bytes_append(&hlsl->resources, &added, sizeof added);
    return hlsl->resources.failed
               ? NULL
               : (wf_hlsl_resource *)(hlsl->resources.data + hlsl->resources.size) - 1;
}

/* Removes a decoration and returns its value. */
static uint32_t take_decoration(const wf_hlsl_module *module, uint32_t id, SpvDecoration kind) {
    uint32_t *decoration = wf_hlsl_decoration(module, id, WF_HLSL_UNSET, kind);
    if (decoration) {
        wf_set_opcode(decoration, SpvOpNop);
    }
    return decoration ? decoration[3] : 0;
}

static weft_status match_variable(wf_hlsl *hlsl, wf_hlsl_module *module, const uint32_t *variable) {
    uint32_t id = variable[2];
    uint32_t *own_name = find_name(module, id);
    uint32_t *block_name = find_name(module, wf_hlsl_block_of(module, variable));
    const char *name = own_name     ? (char *)(own_name + 2)
                       : block_name ? (char *)(block_name + 2)
                                    : "";
    wf_hlsl_resource *resource = find_resource(hlsl, name, strlen(name));
    if (!resource && !(resource = add_resource(hlsl, name))) {
        return wf_out_of_memory();
    }
    if (resource->variable) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "%s: glslang made two resources of '%s'; rename one, or give Weft SPIR-V from DXC",
            hlsl->name, name);
    }
    resource->variable = id;
    uint32_t set = take_decoration(module, id, SpvDecorationDescriptorSet);
    uint32_t binding = take_decoration(module, id, SpvDecorationBinding);
    if (resource->placed) {
        resource->set = set;
        resource->binding = binding;
    }
    if (own_name && block_name) { /* buffers of one type share a block, named after the first */
        wf_set_opcode(block_name, SpvOpNop);
    }
    if (strcmp(name, "$Global") == 0) {
        add_name(module, id, "Globals");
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

static weft_status number(wf_hlsl *hlsl) {
    if (number_registers(hlsl, 0) && number_registers(hlsl, LETTER_RANGE)) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "%s: its registers collide; keep their numbers under %d, or use [[vk::binding]]",
            hlsl->name, LETTER_RANGE);
    }
    WF_EACH_RESOURCE(hlsl, resource) {
        if (resource->binding == WF_HLSL_UNSET) {
            do {
                resource->binding++;
            } while (is_taken(hlsl, resource));
        }
    }
    return WEFT_OK;
}

static uint32_t uint_type(wf_hlsl_module *module) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpTypeInt && at[2] == 32 && at[3] == 0) {
            return at[1];
        }
    }
    WF_EMIT(&module->globals, SpvOpTypeInt, module->bound, 32, 0);
    return module->bound++;
}

/* A stand-in for a buffer that was optimised away, so that binding it by name stays harmless. */
static uint32_t add_unused(wf_hlsl_module *module, const wf_hlsl_resource *resource,
                           uint32_t member) {
    uint32_t storage = resource->uniform ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
    uint32_t block = module->bound++;
    uint32_t pointer = module->bound++;
    uint32_t variable = module->bound++;
    WF_EMIT(&module->decorations, SpvOpDecorate, block, SpvDecorationBlock);
    WF_EMIT(&module->decorations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    WF_EMIT(&module->globals, SpvOpTypeStruct, block, member);
    WF_EMIT(&module->globals, SpvOpTypePointer, pointer, storage, block);
    WF_EMIT(&module->globals, SpvOpVariable, pointer, variable, storage);
    add_name(module, variable, resource->name);
    return variable;
}

static void decorate(wf_hlsl_module *module, const wf_hlsl_resource *resource, uint32_t id) {
    WF_EMIT(&module->decorations, SpvOpDecorate, id, SpvDecorationDescriptorSet, resource->set);
    WF_EMIT(&module->decorations, SpvOpDecorate, id, SpvDecorationBinding, resource->binding);
    if (resource->letter) {
        char name[32];
        snprintf(name, sizeof name, resource->space ? "%c%u,space%u" : "%c%u", resource->letter,
                 resource->number, resource->space);
        add_name(module, id, name);
    }
}

weft_status wf_hlsl_bind(wf_hlsl *hlsl, wf_hlsl_module *module) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpVariable &&
            wf_hlsl_decoration(module, at[2], WF_HLSL_UNSET, SpvDecorationBinding)) {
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
