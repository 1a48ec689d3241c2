add_library(weft_options STATIC options.c)
target_link_libraries(weft_options PUBLIC weft_io)

add_executable(weft_embed_tool embed.c)
target_link_libraries(weft_embed_tool PRIVATE weft_options ${REGEX_LIBRARY})
set_target_properties(weft_embed_tool PROPERTIES OUTPUT_NAME weft-embed EXPORT_NAME embed)
add_executable(weft::embed ALIAS weft_embed_tool)

if(WEFT_COMMAND)
    add_executable(weft_command bench.c compile.c conform.c devices.c main.c run.c tune.c)
    target_link_libraries(weft_command
        PRIVATE weft_options weft_job weft_bench weft_conformance ${CJSON_LIBRARY})
    set_property(SOURCE devices.c PROPERTY COMPILE_DEFINITIONS WF_BUILD_NOTES=${WEFT_BUILD_NOTES})
    set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
endif()
