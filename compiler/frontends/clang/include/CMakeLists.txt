file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
list(REMOVE_ITEM headers CMakeLists.txt .clang-format)
weft_embed(weft_objects wf_clang_headers ${headers})
