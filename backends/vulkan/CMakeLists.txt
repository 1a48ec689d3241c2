file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(weft_objects PRIVATE ${sources})
