/* The order of the work, and the module that it ends with. */
#include "compiler/frontends/wgsl/wgsl.h"

#include "compiler/frontends/text/text.h"
#include "compiler/frontends/wgsl/unit.h"

#include <stdio.h>

#define MAX_OVERRIDE_ID 65535
/* Those for other stages are known, so that one file can serve all stages. */
#define EXTENSIONS "f16 subgroups clip_distances dual_source_blending primitive_index"
#define LANGUAGE_FEATURES                                                                          \
    "readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product "                      \
    "unrestricted_pointer_parameters pointer_composite_access uniform_buffer_standard_layout "     \
    "subgroup_id subgroup_uniformity texture_and_sampler_let texture_formats_tier1 "               \
    "immediate_address_space"

static wf_wgsl_global *global_of(const wf_wgsl_node *node) {
    return node->token->symbol->global;
}

static void enable(wf_wgsl_unit *u, const wf_wgsl_node *directive) {
    for (const wf_wgsl_node *name = directive->list; name; name = name->next) {
        const char *text = wf_wgsl_spelling(name);
        wf_wgsl_point_at(u, name);
        if (!wf_is_among(text, strlen(text),
                         wf_wgsl_is(directive, "enable") ? EXTENSIONS : LANGUAGE_FEATURES)) {
            wf_wgsl_refuse(u, "the extension '%s' is not supported", text);
        }
        u->has_f16 |= wf_wgsl_is(name, "f16");
    }
}

static void collect_names(wf_wgsl_unit *u) {
    for (const wf_wgsl_node *node = u->declarations; node; node = node->next) {
        wf_wgsl_point_at(u, node);
        if (node->kind == WF_WGSL_ENABLE) {
            enable(u, node);
        } else if (global_of(node)) {
            wf_wgsl_fail(u, "'%s' is already declared, on line %u", wf_wgsl_spelling(node),
                         global_of(node)->node->token->line);
        } else if (node->kind != WF_WGSL_ASSERT) {
            node->token->symbol->global = wf_ir_alloc(u->ir, 1, sizeof(wf_wgsl_global));
            global_of(node)->node = node;
        }
    }
}

/* Those with no @id take the lowest that are free, in the order of the source. */
static void number_overrides(wf_wgsl_unit *u) {
    bool *taken = wf_ir_alloc(u->ir, MAX_OVERRIDE_ID + 1, sizeof *taken);
    uint32_t lowest = 0;
    for (int round = 0; round < 2; round++) {
        for (const wf_wgsl_node *node = u->declarations; node; node = node->next) {
            const wf_wgsl_node *id = wf_wgsl_attribute(node, "id");
            if (node->kind != WF_WGSL_OVERRIDE || (id != NULL) == (round == 1)) {
                continue;
            }
            while (lowest < MAX_OVERRIDE_ID && taken[lowest]) {
                lowest++;
            }
            wf_wgsl_point_at(u, node);
            uint32_t number = id ? wf_wgsl_number_of(u, id->list, 0) : lowest;
            if (number > MAX_OVERRIDE_ID || taken[number]) {
                wf_wgsl_fail(u, "each override needs an @id of its own, from 0 to %d",
                             MAX_OVERRIDE_ID);
            }
            taken[number] = true;
            global_of(node)->number = number;
        }
    }
}

static const wf_wgsl_node *find_entry_point(wf_wgsl_unit *u) {
    const char *wanted = u->text.source->entry;
    const wf_wgsl_node *last = NULL;
    uint32_t count = 0;
    char names[256] = "";
    for (const wf_wgsl_node *node = u->declarations; node; node = node->next) {
        if (node->kind == WF_WGSL_FUNCTION && wf_wgsl_attribute(node, "compute")) {
            if (wf_wgsl_is(node, wanted ? wanted : "main")) {
                return node;
            }
            size_t used = strlen(names);
            (void)snprintf(names + used, sizeof names - used, "%s'%s'", count++ ? ", " : "",
                           wf_wgsl_spelling(node));
            last = node;
        }
    }
    u->text.at = NULL;
    if (!count) {
        wf_wgsl_fail(u, "there is no @compute entry point");
    }
    if (wanted) {
        wf_wgsl_fail(u, "there is no entry point '%s'; there is %s", wanted, names);
    }
    if (count > 1) {
        wf_wgsl_fail(u, "choose an entry point: %s", names);
    }
    return last;
}

static wf_inst *group_size_mode(wf_wgsl_unit *u, const wf_wgsl_node *entry, wf_id function) {
    const wf_wgsl_node *attribute = wf_wgsl_attribute(entry, "workgroup_size");
    wf_wgsl_point_at(u, entry);
    if (!attribute || wf_wgsl_count(attribute->list) > 3) {
        wf_wgsl_fail(u, "'%s' needs a @workgroup_size of one to three extents",
                     wf_wgsl_spelling(entry));
    }
    wf_wgsl_value extents[3];
    bool constant = true;
    const wf_wgsl_node *given = attribute->list;
    for (uint32_t axis = 0; axis < 3; axis++, given = given ? given->next : NULL) {
        extents[axis] =
            given ? wf_wgsl_size_of(u, given) : wf_wgsl_integer(wf_wgsl_scalar(u, WF_WGSL_U32), 1);
        constant &= extents[axis].constant;
    }
    uint32_t words[5] = {function,
                         constant ? SpvExecutionModeLocalSize : SpvExecutionModeLocalSizeId};
    for (uint32_t axis = 0; axis < 3; axis++) {
        words[2 + axis] = constant ? (uint32_t)extents[axis].integer
                                   : wf_wgsl_id(u, wf_wgsl_concretize(u, extents[axis]));
    }
    return wf_create(u->ir, constant ? SpvOpExecutionMode : SpvOpExecutionModeId, 0,
                     WF_COUNT(words), words);
}

/* Resources and overrides are reflected even if they are unused. Other variables would cost memory.
 */
static void resolve_the_rest(wf_wgsl_unit *u) {
    for (const wf_wgsl_node *node = u->declarations; node; node = node->next) {
        const wf_wgsl_node *space = node->kind == WF_WGSL_VAR ? node->templates : NULL;
        bool pushed =
            space && (wf_wgsl_is(space, "push_constant") || wf_wgsl_is(space, "immediate"));
        if (node->kind == WF_WGSL_ASSERT) {
            wf_wgsl_check_assertion(u, node);
        } else if (node->kind != WF_WGSL_ENABLE && !(space && wf_wgsl_is(space, "workgroup")) &&
                   !(pushed && u->has_push_constants)) {
            wf_wgsl_resolve(u, global_of(node));
        }
    }
}

static void write_module(wf_wgsl_unit *u, const char *name, const wf_inst *mode, wf_bytes *spirv) {
    wf_ir *ir = u->ir;
    const wf_module_writer *w = &(wf_module_writer){ir, spirv, wf_label(ir)};
    wf_write_header(w, WF_SPIRV_VERSION(1, 5));
    wf_write_list(w, u->capabilities.first);
    wf_write_text(w, "GLSL.std.450", 0, WF_WORDS(SpvOpExtInstImport, w->glsl_set));
    WF_WRITE(w, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    wf_write_entry_point(w, name, mode->args[0], &u->declared);
    wf_write_inst(w, mode);
    wf_write_list(w, u->strings.first);
    wf_write_list(w, u->names.first);
    wf_write_list(w, ir->annotations.first);
    wf_write_globals(w, &u->declared);
    wf_write_list(w, u->functions.first);
}

typedef struct task {
    const wf_source *source;
    const weft_kernel_options *options;
    wf_bytes *spirv;
} task;

static void translate(wf_ir *ir, void *context) {
    const task *given = context;
    wf_wgsl_unit *u = wf_ir_alloc(ir, 1, sizeof *u);
    u->ir = u->text.ir = ir;
    u->text.source = given->source;
    u->declarations = wf_wgsl_parse_module(&u->text);
    wf_wgsl_start_types(u);
    wf_wgsl_require(u, SpvCapabilityShader);
    if (given->options->report_bounds) { /* Other modules hold no paths. */
        u->file = wf_add_text(ir, &u->strings, SpvOpString, given->source->name, 0, NULL);
    }
    collect_names(u);
    number_overrides(u);
    const wf_wgsl_node *entry = find_entry_point(u);
    const wf_inst *mode = group_size_mode(u, entry, wf_wgsl_build_entry_point(u, global_of(entry)));
    u->entry_is_built = true;
    resolve_the_rest(u);
    write_module(u, wf_wgsl_spelling(entry), mode, given->spirv);
}

weft_status wf_wgsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             wf_bytes *spirv) {
    if (options->define_count) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s: WGSL has no preprocessor, so it takes no defines", source->name);
    }
    WF_TRY(wf_ir_run(translate, &(task){source, options, spirv}));
    return wf_bytes_status(spirv);
}
