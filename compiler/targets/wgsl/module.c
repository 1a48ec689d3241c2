/* Declarations, and the start of the entry point. */
#include "compiler/ir/opcodes.h"
#include "compiler/targets/wgsl/writer.h"

static void note_use(const wf_wgsl *w, wf_id value, const wf_id *blocks, wf_id block) {
    const wf_inst *used = wf_def(w->ir, value);
    for (uint32_t n = 0; used->op == SpvOpAccessChain && n < used->count; n++) {
        note_use(w, used->args[n], blocks, block);
    }
    w->hoisted[value] |= blocks[value] && blocks[value] != block && used->op != SpvOpAccessChain;
}

/* A name lasts to the end of its braces, and a value as far as its block dominates. So those that
 * leave their block become variables, as do those that take several statements to make. */
static void find_hoisted_and_atomic(const wf_wgsl *w) {
    wf_ir *ir = w->ir;
    wf_id *blocks = wf_ir_alloc(ir, ir->bound, sizeof *blocks); /* by value: where it is made */
    wf_id block = 0;
    WF_EACH(inst, ir->body) {
        block = inst->op == SpvOpLabel ? inst->id : block;
        blocks[inst->id] = inst->type ? block : 0;
        w->hoisted[inst->id] = inst->op == SpvOpCompositeInsert ||
                               inst->op == SpvOpVectorInsertDynamic ||
                               inst->op == SpvOpAtomicCompareExchange;
        for (uint32_t n = 0; n < inst->count; n++) {
            if (wf_arg_is_id(inst, n) && inst->args[n]) {
                note_use(w, inst->args[n], blocks, block);
            }
        }
        if (wf_is_atomic(inst)) {
            w->atomic[wf_root_variable(ir, inst->args[0])->id] = true;
        }
    }
}

static void declare_struct(const wf_wgsl *w, const wf_inst *type, char form) {
    wf_wgsl_line(w, "struct %c%u {%s", form, type->id, type->count ? "" : " unused: u32");
    for (uint32_t n = 0; n < type->count; n++) {
        wf_wgsl_put(w, " m%u: %c%u,", n, form, type->args[n]);
    }
    wf_wgsl_put(w, " }");
}

static void declare_type(const wf_wgsl *w, const wf_inst *type, char form) {
    const wf_ir *ir = w->ir;
    const uint32_t *args = type->args;
    if (type->op == SpvOpTypeStruct) {
        declare_struct(w, type, form);
        return;
    }
    wf_wgsl_line(w, "alias %c%u = ", form, type->id);
    if (type->op == SpvOpTypeBool) {
        wf_wgsl_put(w, "bool;");
    } else if (type->op == SpvOpTypeFloat) {
        wf_wgsl_put(w, "f%u;", args[0]);
    } else if (type->op == SpvOpTypeInt) {
        bool is_signed = type->count > 1 && args[1];
        wf_wgsl_put(w, form == 'a' && args[0] == 32 ? "atomic<%c%u>;" : "%c%u;",
                    is_signed ? 'i' : 'u', args[0]);
    } else if (type->op == SpvOpTypeMatrix) {
        wf_wgsl_put(w, "mat%ux%u<t%u>;", args[1], wf_part_count(ir, args[0]),
                    wf_scalar_type(ir, type->id));
    } else if (type->op == SpvOpTypeRuntimeArray) {
        wf_wgsl_put(w, "array<%c%u>;", form, args[0]);
    } else if (type->op == SpvOpTypeArray ||
               (form == 'a' && wf_def(ir, args[0])->op == SpvOpTypeInt)) {
        wf_wgsl_put(w, "array<%c%u, %u>;", form, args[0], wf_part_count(ir, type->id));
    } else {
        wf_wgsl_put(w, "vec%u<t%u>;", args[1], args[0]);
    }
}

const uint32_t *wf_wgsl_decoration(const wf_ir *ir, wf_id variable, SpvDecoration decoration) {
    WF_EACH(inst, ir->annotations) {
        if (inst->op == SpvOpDecorate && inst->args[0] == variable && inst->args[1] == decoration) {
            return inst->args + 2;
        }
    }
    return NULL;
}

static bool is_taken(const wf_wgsl *w, uint32_t slot, wf_wgsl_binding wanted) {
    const weft_kernel_info *info = &w->ir->reflection->info;
    bool taken = false;
    for (const weft_resource_info *each = info->resources;
         each < info->resources + info->resource_count; each++) {
        taken |= each->set == wanted.group && each->binding == wanted.number &&
                 each->type != WEFT_RESOURCE_VALUE;
    }
    for (const wf_wgsl_binding *each = w->bindings; each < w->bindings + slot; each++) {
        taken |= each->group == wanted.group && each->number == wanted.number;
    }
    return taken;
}

/* For a browser, a buffer keeps its place. The later elements of an array of buffers, and the block
 * of arguments, take the first numbers that are free. */
static void assign_bindings(wf_wgsl *w) {
    const wf_ir *ir = w->ir;
    for (uint32_t slot = 0; slot <= ir->slot_count; slot++) {
        wf_wgsl_binding *made = &w->bindings[slot];
        made->number = ir->for_browser ? 0 : slot;
        if (ir->for_browser && slot < ir->slot_count) {
            const weft_resource_info *resource =
                &ir->reflection->linkage.resources[ir->slots[slot].binding];
            *made = (wf_wgsl_binding){.group = resource->set, .number = resource->binding};
        }
        bool added = slot == ir->slot_count || ir->slots[slot].element;
        while (ir->for_browser && added && is_taken(w, slot, *made)) {
            made->number++;
        }
    }
}

static void declare_variable(wf_wgsl *w, const wf_inst *variable) {
    uint32_t space = variable->args[0];
    const uint32_t *binding = wf_wgsl_decoration(w->ir, variable->id, SpvDecorationBinding);
    if (binding) {
        bool constant = wf_wgsl_decoration(w->ir, variable->id, SpvDecorationNonWritable);
        wf_wgsl_binding *at = &w->bindings[*binding];
        at->variable = variable;
        wf_wgsl_line(w, "@group(%u) @binding(%u) var<%s>", at->group, at->number,
                     space == SpvStorageClassUniform ? "uniform"
                     : constant                      ? "storage"
                                                     : "storage, read_write");
    } else {
        wf_wgsl_line(w, "var<%s>",
                     space == SpvStorageClassWorkgroup ? "workgroup" : "push_constant");
    }
    wf_wgsl_put(w, " v%u: %c%u;", variable->id, w->atomic[variable->id] ? 'a' : 't',
                wf_wgsl_pointee(w->ir, variable->id));
}

static bool is_input(const wf_inst *inst) {
    return inst->op == SpvOpVariable && inst->args[0] == SpvStorageClassInput;
}

static void declare_globals(wf_wgsl *w) {
    WF_EACH(inst, w->ir->globals) {
        if (inst->op == SpvOpVariable && !is_input(inst)) {
            declare_variable(w, inst);
        } else if (!inst->type && inst->op != SpvOpTypePointer && inst->op != SpvOpTypeVoid) {
            declare_type(w, inst, 't');
            declare_type(w, inst, 'a');
        }
    }
}

static void declare_textures(const wf_wgsl *w) {
    static const char *const shapes[] = {[WF_TEXTURE_2D] = "2d",
                                         [WF_TEXTURE_LAYERS] = "2d_array",
                                         [WF_TEXTURE_3D] = "3d",
                                         [WF_TEXTURE_CUBE] = "cube"};
    const wf_calling *calling = w->ir->calling;
    for (uint32_t n = 0; n < calling->texture_count; n++) {
        uint32_t binding = WF_FIRST_TEXTURE_BINDING + 2 * n;
        wf_wgsl_line(w, "@group(0) @binding(%u) var texture%u: texture_%s<f32>;", binding, n,
                     shapes[calling->textures[n].shape]);
        wf_wgsl_line(w, "@group(0) @binding(%u) var sampler%u: sampler;", binding + 1, n);
    }
}

static const char *builtin_name(wf_ir *ir, uint32_t builtin) {
    switch (builtin) {
    case SpvBuiltInLocalInvocationId:
        return "local_invocation_id";
    case SpvBuiltInWorkgroupId:
        return "workgroup_id";
    case SpvBuiltInNumWorkgroups:
        return "num_workgroups";
    default:
        wf_ir_refuse(ir, "WebGPU cannot have compare-and-swap and subgroups in one kernel");
    }
}

static void open_function(wf_wgsl *w) {
    wf_ir *ir = w->ir;
    wf_wgsl_line(w, "@compute @workgroup_size(%u, %u, %u) fn " WF_ENTRY_NAME "(", ir->group_size[0],
                 ir->group_size[1], ir->group_size[2]);
    WF_EACH(inst, ir->globals) {
        const uint32_t *builtin =
            is_input(inst) ? wf_wgsl_decoration(w->ir, inst->id, SpvDecorationBuiltIn) : NULL;
        if (builtin) {
            wf_wgsl_put(w, "@builtin(%s) v%u: t%u, ", builtin_name(ir, *builtin), inst->id,
                        wf_wgsl_pointee(ir, inst->id));
        }
    }
    wf_wgsl_put(w, ") {");
    w->depth++;
    /* As `const`, they would make an error of every overflow that can be seen at once. */
    WF_EACH(inst, ir->globals) {
        if (inst->type && wf_def(ir, inst->type)->op != SpvOpTypePointer) {
            wf_wgsl_compute(w, inst);
        }
    }
    WF_EACH(local, ir->locals) {
        wf_wgsl_line(w, "var v%u: t%u", local->id, wf_wgsl_pointee(ir, local->id));
        wf_wgsl_put(w, local->count > 1 ? " = v%u;" : ";", local->args[local->count - 1]);
    }
    WF_EACH(inst, ir->body) {
        if (w->hoisted[inst->id]) {
            wf_wgsl_line(w, "var v%u: t%u;", inst->id, inst->type);
        }
    }
}

void wf_emit_reflected_wgsl(wf_ir *ir, wf_bytes *code, wf_bytes *reflection) {
    wf_wgsl w = {.ir = ir,
                 .code = code,
                 .hoisted = wf_ir_alloc(ir, ir->bound, sizeof *w.hoisted),
                 .atomic = wf_ir_alloc(ir, ir->bound, sizeof *w.atomic),
                 .varies = wf_wgsl_find_varying(ir)};
    assign_bindings(&w);
    find_hoisted_and_atomic(&w);
    wf_wgsl_put(&w, "// Generated by Weft.");
    declare_globals(&w);
    declare_textures(&w);
    open_function(&w);
    wf_wgsl_body(&w);
    wf_wgsl_put(&w, "\n}\n");
    if (reflection) {
        wf_wgsl_reflect(&w, reflection);
    }
}

void wf_emit_wgsl(wf_ir *ir, wf_bytes *code) {
    wf_emit_reflected_wgsl(ir, code, NULL);
}
