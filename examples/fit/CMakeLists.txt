# The build runs Slang, which may neither be missing nor run under a sanitizer.
if(SLANG_LIBRARY AND NOT WEFT_SANITIZE)
    add_executable(fit fit.c)
    target_link_libraries(fit PRIVATE weft)
    weft_add_kernel(fit fit.slang NAME accumulate ENTRY accumulate)
    weft_add_kernel(fit fit.slang NAME descend ENTRY descend)
endif()
