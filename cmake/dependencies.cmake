include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/xnnpack.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/formats.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kissfft.cmake)
