if(TARGET tenlay::tenlay)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/tenlayTargets.cmake)

# xsimd is optional: it adds the portable tier.
if(NOT TARGET xsimd)
  find_package(xsimd QUIET)
endif()
if(TARGET xsimd)
  set_property(TARGET tenlay::tenlay APPEND PROPERTY INTERFACE_LINK_LIBRARIES xsimd)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/tenlayKernels.cmake)
