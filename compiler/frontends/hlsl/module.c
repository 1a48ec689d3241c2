/* Finishes a compiled module. */
#include "compiler/frontends/hlsl/module.h"

static weft_status prepare(wf_editor *module) {
    wf_hlsl *hlsl = module->context;
    WF_TRY(wf_hlsl_bind(hlsl, module));
    if (hlsl->dxc) {
        return WEFT_OK;
    }
    wf_hlsl_reveal_factors(module);
    WF_TRY(wf_hlsl_lay_out(hlsl, module));
    return wf_hlsl_link_double_functions(module);
}

static void rewrite(wf_editor *module, uint32_t *at, wf_bytes *code) {
    const wf_hlsl *hlsl = module->context;
    if (!hlsl->dxc) {
        wf_hlsl_patch_operation(module, at, code);
    }
    wf_define_hlsl_operation(module, at, code);
}

weft_status wf_hlsl_finish_module(wf_hlsl *hlsl, wf_bytes *compiled, wf_bytes *spirv) {
    return wf_edit_module(compiled, (wf_edits){prepare, rewrite, hlsl}, spirv);
}
