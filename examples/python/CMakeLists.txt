# The Python package. Its prefix is the package's own folder, so the headers and the CMake package lie in it.
# The programs are part of its one module, and use Python's library in place of CLI11, simdutf and reproc.
include(${PROJECT_SOURCE_DIR}/.cmake/nanobind.cmake)
find_package(Threads REQUIRED)
find_package(OpenMP)

set(root ${PROJECT_SOURCE_DIR})
set(timed ${root}/bench/lab/trial.cpp ${root}/bench/lab/values.cpp)
file(GLOB untimed CONFIGURE_DEPENDS ${root}/bench/lab/*.cpp ${root}/bench/lab/embed/*.cpp)
list(REMOVE_ITEM untimed ${timed} ${root}/bench/lab/host.cpp)
foreach(program IN ITEMS
    bench/lab/layout_lab examples/cortex_m/embed_model examples/check_delegates examples/inspect_program examples/bundle_program)
  cmake_path(GET program FILENAME name)
  set_source_files_properties(${root}/${program}.cpp PROPERTIES COMPILE_DEFINITIONS main=${name}_main)
  list(APPEND untimed ${root}/${program}.cpp)
endforeach()
list(APPEND untimed ${root}/support/command_line.cpp ${root}/support/described_operator.cpp
  native/blobs.cpp native/module.cpp native/programs.cpp native/reports.cpp)
set_source_files_properties(${untimed} PROPERTIES COMPILE_OPTIONS -O0)

# The linker keeps the first copy of an inline function, so the files that are timed come first.
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tenlay native/model.cpp ${timed} ${untimed})
target_include_directories(_core PRIVATE ${root})
target_link_libraries(_core PRIVATE tenlay::kernels Threads::Threads $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
target_compile_definitions(_core PRIVATE TENLAY_PACKAGE_VERSION="${PROJECT_VERSION}")
set_target_properties(tenlay_compiled_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

install(TARGETS _core LIBRARY DESTINATION .)
install(DIRECTORY tenlay/ DESTINATION . PATTERN __pycache__ EXCLUDE)
# The backend is compiled against whichever ExecuTorch is installed, and links this.
install(TARGETS tenlay_compiled_kernels ARCHIVE DESTINATION executorch)
# What `tenlay lab --core` builds firmware from.
install(FILES ../cortex_m/board.cpp ../cortex_m/board.hpp ../cortex_m/firmware.ld DESTINATION examples/cortex_m)
install(DIRECTORY ${root}/bench/lab/firmware DESTINATION bench/lab)

# CMake searches an environment's prefix once its programs are on the path.
if(SKBUILD)
  install(FILES tenlayConfig.cmake ${PROJECT_BINARY_DIR}/tenlayConfigVersion.cmake
    DESTINATION ${SKBUILD_DATA_DIR}/share/cmake/tenlay)
endif()
