add_executable(layout_lab operators.cpp trial.cpp network_file.cpp values.cpp verdicts.cpp layout_lab.cpp
  built_in.cpp command_line.cpp page.cpp report.cpp timing.cpp)
target_link_libraries(layout_lab PRIVATE tenlay_kernels)
# These are not timed, and optimizing them would only delay the demo.
set_source_files_properties(built_in.cpp command_line.cpp layout_lab.cpp network_file.cpp page.cpp report.cpp verdicts.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  target_link_libraries(layout_lab PRIVATE OpenMP::OpenMP_CXX)
endif()

add_custom_target(run_demo COMMAND layout_lab mobilenet_v2 --html ${PROJECT_BINARY_DIR}/mobilenet_v2.html USES_TERMINAL VERBATIM)
