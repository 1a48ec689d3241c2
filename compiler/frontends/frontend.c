#include "compiler/frontends/frontend.h"

#include "compiler/frontends/clang/clang.h"
#include "compiler/frontends/glsl/glsl.h"
#include "compiler/frontends/hlsl/hlsl.h"
#include "compiler/frontends/slang/slang.h"
#include "compiler/frontends/wgsl/wgsl.h"

weft_status wf_add_compiler_to_key(const wf_source *source, wf_digest *key) {
    if (wf_is_c_language(source->language)) {
        return wf_clang_add_to_key(key);
    }
    if (source->language == WEFT_LANGUAGE_SLANG) {
        return wf_slang_add_to_key(key);
    }
    return source->language == WEFT_LANGUAGE_HLSL ? wf_hlsl_add_compiler_to_key(key) : WEFT_OK;
}

weft_status wf_source_to_spirv(const wf_source *source, const weft_kernel_options *options,
                               uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    if (wf_is_c_language(source->language)) {
        return wf_clang_to_spirv(source, options, spirv, consulted);
    }
    if (source->language == WEFT_LANGUAGE_SLANG) {
        return wf_slang_to_spirv(source, options, spirv, consulted);
    }
    if (source->language == WEFT_LANGUAGE_WGSL) {
        return wf_wgsl_to_spirv(source, options, spirv);
    }
    return source->language == WEFT_LANGUAGE_HLSL
               ? wf_hlsl_to_spirv(source, options, spirv, consulted)
               : wf_glsl_to_spirv(source, options, spirv_version, spirv, consulted);
}
