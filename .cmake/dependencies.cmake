# tenlay_require(NAME) provides a dependency of the tests, benchmarks or examples. It takes the first of: an installed
# package that is new enough, a conda-forge environment made for the build, and a pinned download.
include(FetchContent)

set(TENLAY_CONDA_PREFIX ${PROJECT_BINARY_DIR}/deps CACHE PATH "Where to make the conda-forge environment")
find_program(TENLAY_CONDA NAMES micromamba mamba conda DOC "Installs missing dependencies. OFF skips this step.")

#                       target                  oldest  conda-forge     GitHub repository and tag
set(dependency_xsimd     xsimd                   14.0    xsimd=14        xtensor-stack/xsimd 14.2.0)
set(dependency_Catch2    Catch2::Catch2WithMain  3.4     catch2=3        catchorg/Catch2 v3.8.1)
set(dependency_benchmark benchmark::benchmark    1.8     benchmark=1.9   google/benchmark v1.9.4)
set(dependency_simde     simde::simde            0.8     simde=0.8       simd-everywhere/simde v0.8.2)
# oneDNN takes too long to build from source. Without it, the benchmarks have no peer.
set(dependency_dnnl      DNNL::dnnl              3.4     onednn=3)

# SIMDe installs no CMake package.
function(tenlay_find_simde oldest)
  find_path(folder simde/x86/avx512.h HINTS ${ARGN} PATH_SUFFIXES include NO_CACHE)
  if(NOT folder)
    return()
  endif()
  file(STRINGS ${folder}/simde/simde-common.h lines REGEX "define SIMDE_VERSION_(MAJOR|MINOR) ")
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . version)
  if(version VERSION_GREATER_EQUAL oldest)
    add_library(simde::simde INTERFACE IMPORTED)
    target_include_directories(simde::simde INTERFACE ${folder})
  endif()
endfunction()

function(tenlay_find name oldest)
  if(name STREQUAL simde)
    tenlay_find_simde(${oldest} ${ARGN})
  else()
    find_package(${name} ${oldest} CONFIG QUIET HINTS ${ARGN})
    set(${name}_DIR ${${name}_DIR} PARENT_SCOPE)
  endif()
endfunction()

function(tenlay_conda_install package)
  set(verb create)
  if(EXISTS ${TENLAY_CONDA_PREFIX}/conda-meta)
    set(verb install)
  endif()
  message(STATUS "Installing ${package} from conda-forge into ${TENLAY_CONDA_PREFIX}")
  execute_process(
    COMMAND ${TENLAY_CONDA} ${verb} --yes --quiet --prefix ${TENLAY_CONDA_PREFIX} --override-channels -c conda-forge ${package}
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    message(WARNING "${TENLAY_CONDA} could not install ${package}:\n${log}")
  endif()
endfunction()

function(tenlay_download name repository tag)
  message(STATUS "Downloading ${repository} ${tag}")
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_CXX_STANDARD 17)
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON)
  FetchContent_MakeAvailable(${name})
  if(name STREQUAL simde)
    tenlay_find_simde(0 ${simde_SOURCE_DIR})
  elseif(name STREQUAL Catch2)
    set(Catch2_DIR ${catch2_SOURCE_DIR}/extras PARENT_SCOPE)
  endif()
endfunction()

function(tenlay_require name)
  set(source ${dependency_${name}})
  list(POP_FRONT source target oldest package)

  tenlay_find(${name} ${oldest} ${TENLAY_CONDA_PREFIX})
  if(NOT TARGET ${target} AND TENLAY_CONDA)
    tenlay_conda_install(${package})
    tenlay_find(${name} ${oldest} ${TENLAY_CONDA_PREFIX})
  endif()
  if(NOT TARGET ${target} AND source)
    tenlay_download(${name} ${source})
  endif()
  set(${name}_DIR ${${name}_DIR} PARENT_SCOPE)

  # conda-forge's libraries need the C++ runtime that they came with, which can be newer than the compiler's.
  string(REGEX REPLACE "/(lib|share)/cmake/.*" "" prefix "${${name}_DIR}")
  if(TARGET ${target} AND NOT name STREQUAL xsimd AND EXISTS "${prefix}/conda-meta")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS -L${prefix}/lib LINKER:-rpath,${prefix}/lib)
  endif()
endfunction()
