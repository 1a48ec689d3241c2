file(GLOB preludes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} prelude/*.inc)
weft_embed(weft_objects wf_preludes ${preludes})
