/* Samples of textures, in CUDA and in OpenCL C. <weft/backend.h> says how kernels take them. */
#include "compiler/targets/c/emitter.h"

void wf_c_declare_textures(wf_emitter *e) {
    static const char *const types[] = {[WF_TEXTURE_2D] = "image2d_t",
                                        [WF_TEXTURE_LAYERS] = "image2d_array_t",
                                        [WF_TEXTURE_3D] = "image3d_t",
                                        [WF_TEXTURE_CUBE] = NULL};
    for (uint32_t n = 0;
         e->target->language == WEFT_LANGUAGE_OPENCL && n < e->calling->texture_count; n++) {
        wf_bytes_printf(e->code, ",\n    read_only %s texture%u",
                        types[e->calling->textures[n].shape], n);
    }
}

static void sample_in_cuda(wf_emitter *e, uint32_t use, const char *at) {
    static const char *const shapes[] = {[WF_TEXTURE_2D] = "2d",
                                         [WF_TEXTURE_LAYERS] = "layers",
                                         [WF_TEXTURE_3D] = "3d",
                                         [WF_TEXTURE_CUBE] = "cube"};
    const wf_calling *calling = e->calling;
    wf_c_line(e, "f32 texel[4];");
    wf_c_line(e, "wf_texture_%s(texel, arguments.words[%u], %s, %s);",
              shapes[calling->textures[use].shape],
              calling->block_size / 8 - calling->texture_count + use, at,
              wf_c_scalar_arg(e, 2).text);
}

static void sample_in_opencl(wf_emitter *e, uint32_t use, const char *at) {
    static const char *const addresses[] = {[WEFT_ADDRESS_CLAMP] = "clamp",
                                            [WEFT_ADDRESS_REPEAT] = "repeat",
                                            [WEFT_ADDRESS_MIRROR] = "mirror"};
    wf_texture_use texture = e->calling->textures[use];
    wf_c_line(
        e, "const float4 texel = read_imagef(texture%u, wf_sampler_%s_%s, ((float4)(%s, 0.0f))%s);",
        use, addresses[WF_SAMPLER_ADDRESS(texture.sampler)],
        WF_SAMPLER_FILTER(texture.sampler) == WEFT_FILTER_LINEAR ? "linear" : "nearest", at,
        texture.shape == WF_TEXTURE_2D ? ".xy" : "");
}

bool wf_c_texture(wf_emitter *e, wf_c_value result) {
    if (e->inst->op != WF_OP_TEXTURE_SAMPLE) {
        return false;
    }
    bool cuda = e->target->language == WEFT_LANGUAGE_CUDA;
    wf_c_value point = wf_c_arg(e, 1);
    const char *at = wf_c_format(e->ir, "%s, %s, %s", point.at[0].text, point.at[1].text,
                                 point.count > 2 ? point.at[2].text : "0.0f");
    wf_c_line(e, "{");
    (cuda ? sample_in_cuda : sample_in_opencl)(e, e->inst->args[0], at);
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_let(e, WF_C_F32, cuda ? "texel[%u]" : "texel.s%u", n);
    }
    wf_c_line(e, "}");
    return true;
}
