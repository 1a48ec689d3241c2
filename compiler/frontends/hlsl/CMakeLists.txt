weft_embed(weft_objects wf_hlsl_prelude glslang/prelude.hlsl)
