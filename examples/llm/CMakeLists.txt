# `weft bench` runs the model too, so bench/ adds this folder.
add_library(llm_model STATIC model.c)
target_link_libraries(llm_model PUBLIC weft m)
weft_embed(llm_model llm_kernel_sources rope.comp)
