weft_embed(weft_objects wf_hlsl_prelude prelude.hlsl)
