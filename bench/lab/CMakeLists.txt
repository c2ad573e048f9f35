include(${PROJECT_SOURCE_DIR}/support/program_support.cmake)

# The linker keeps the first copy of an inline function, so the file that is timed comes first.
add_executable(layout_lab trial.cpp layout_lab.cpp model.cpp layers.cpp limits.cpp network_file.cpp values.cpp verdicts.cpp
  built_in.cpp findings.cpp operators.cpp options.cpp page.cpp report.cpp timing.cpp)
target_link_libraries(layout_lab PRIVATE tenlay::kernels program_support)
# These are not timed, and optimizing them would only delay the demo.
set_source_files_properties(built_in.cpp findings.cpp operators.cpp options.cpp layout_lab.cpp model.cpp layers.cpp network_file.cpp page.cpp
  report.cpp verdicts.cpp PROPERTIES COMPILE_OPTIONS -O0)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  # By its flag and not by its path, since simdutf's folder may have a runtime too, which is then the one that loads.
  target_compile_options(layout_lab PRIVATE ${OpenMP_CXX_FLAGS})
  target_link_options(layout_lab PRIVATE ${OpenMP_CXX_FLAGS})
endif()

add_custom_target(run_demo COMMAND layout_lab mobilenet_v2 --html ${PROJECT_BINARY_DIR}/mobilenet_v2.html USES_TERMINAL VERBATIM)
