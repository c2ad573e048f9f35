# A user's project. ROUTE says how it gets tenlay, and TENLAY_SOURCE where from.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 11) # Linking tenlay raises it.

if(ROUTE STREQUAL find_package)
  find_package(tenlay 0.1 REQUIRED)
elseif(ROUTE STREQUAL add_subdirectory)
  add_subdirectory(${TENLAY_SOURCE} tenlay)
else()
  include(FetchContent)
  FetchContent_Declare(tenlay GIT_REPOSITORY ${TENLAY_SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(tenlay)
endif()
if(TARGET tour OR TARGET tenlay_develop)
  message(FATAL_ERROR "A user's build must not get tenlay's own programs")
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE tenlay::tenlay)

add_executable(separate_consumer EXCLUDE_FROM_ALL consumer.cpp)
target_link_libraries(separate_consumer PRIVATE tenlay::kernels)
