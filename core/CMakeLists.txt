file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(weft_objects PRIVATE ${sources})
