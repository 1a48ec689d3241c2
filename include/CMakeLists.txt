# The GLSL headers are built in as well, so that #include finds them wherever the library is.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} weft/*.glsl)
weft_embed(weft_objects wf_built_in_headers ${headers})
