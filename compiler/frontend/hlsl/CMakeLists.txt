target_sources(weft_objects PRIVATE bind.c layout.c mend.c outline.c patch.c survey.c tokens.c)
weft_embed(weft_objects wf_hlsl_prelude prelude.hlsl)
