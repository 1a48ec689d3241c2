# A user's project, which takes Weft from an installation or, given WEFT_URL, from a repository.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(WEFT_URL)
    include(FetchContent)
    FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(weft)
else()
    find_package(weft 0.1 REQUIRED)
endif()

add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE weft::weft)

add_executable(embedded embedded.c)
target_link_libraries(embedded PRIVATE weft::static)
weft_add_kernel(embedded weigh.comp DEFINES OFFSET=100 INCLUDE_DIRS .)
