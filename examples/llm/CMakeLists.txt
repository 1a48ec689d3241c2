# `weft bench` runs the model too, so bench/ adds this folder.
add_library(llm_model STATIC model.c)
target_link_libraries(llm_model PUBLIC weft m)
weft_embed(llm_model llm_kernel_sources rope.comp)

find_library(PCRE2_LIBRARY pcre2-8)
if(WEFT_TESTS AND PCRE2_LIBRARY)
    add_executable(llm chat.c checkpoint.c common.c gguf.c huggingface.c load.c main.c options.c
        tokenizer.c utf8.c)
    target_link_libraries(llm PRIVATE llm_model weft_posix ${CJSON_LIBRARY} ${PCRE2_LIBRARY})
elseif(WEFT_TESTS)
    message(STATUS "The language model example is left out: its tokenizer needs PCRE2")
endif()
