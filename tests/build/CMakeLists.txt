get_target_property(xsimd_folders xsimd INTERFACE_INCLUDE_DIRECTORIES)
list(GET xsimd_folders 0 xsimd_folder)
list(JOIN TENLAY_WARNINGS " " warnings)

function(build_check name)
  add_test(NAME "build: ${name}" COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} SOURCE=${PROJECT_SOURCE_DIR}
    PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} XSIMD=${xsimd_folder} "WARNINGS=${warnings}"
    bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${ARGN})
  set_tests_properties("build: ${name}" PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

build_check("each entry header alone" each_header_alone . 1)
file(GLOB areas RELATIVE ${PROJECT_SOURCE_DIR}/include/tenlay LIST_DIRECTORIES true ${PROJECT_SOURCE_DIR}/include/tenlay/*)
list(FILTER areas EXCLUDE REGEX "\\.hpp$")
foreach(area IN LISTS areas)
  build_check("each header of ${area} alone" each_header_alone ${area} 3)
endforeach()

build_check("light headers stay light" light_headers_stay_light)
build_check("strict flags and no heap" strict_flags_and_no_heap)
build_check("without xsimd, at the lowest rank" strict_flags_and_no_heap -DTENLAY_NO_XSIMD -DTENLAY_MAX_RANK=4)
build_check("as C++20" strict_flags_and_no_heap -std=c++20)
build_check("the first calls" program ${TENLAY_VECTORS}/../api/first_calls.cpp)
build_check("the code in the docs" code_in_docs $<TARGET_FILE:tenlay_kernels>)
build_check("used by find_package" consumer find_package ${xsimd_DIR})
build_check("used by add_subdirectory" consumer add_subdirectory ${xsimd_DIR})
build_check("used by FetchContent, with no xsimd" consumer FetchContent)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  build_check("mixed -m flags at -O0" mixed_flags -O0)
  build_check("mixed -m flags at -O2" mixed_flags -O2)
  build_check("a fixed target links one tier" fixed_target_links_one_tier)
  build_check("dispatch without AVX" dispatch_on Nehalem portable)
  build_check("dispatch with AVX2" dispatch_on Haswell avx2)
endif()

# These use cross compilers of their own, so one host compiler's build is enough.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  build_check("a 32-bit size_t" with_32_bit_sizes)
  build_check("compiles for Cortex-M" compiles_for_cortex_m)
endif()
