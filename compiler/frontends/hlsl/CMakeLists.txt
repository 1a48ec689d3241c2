weft_embed(weft_objects wf_hlsl_prelude glslang/prelude.hlsl glslang/doubles.hlsl)
weft_embed(weft_objects wf_hlsl_double_functions glslang/doubles.glsl)
