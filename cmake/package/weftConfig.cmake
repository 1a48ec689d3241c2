# Defines weft::weft, weft::static and weft_add_kernel().
include(${CMAKE_CURRENT_LIST_DIR}/weftTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernel.cmake)
