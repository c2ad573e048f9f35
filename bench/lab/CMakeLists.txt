include(${CMAKE_CURRENT_SOURCE_DIR}/models.cmake)
tenlay_require(reproc)

set(untimed board_report.cpp emulation.cpp finding.cpp highlights.cpp host.cpp layout_lab.cpp page.cpp report.cpp
  report_text.cpp verdicts.cpp)
add_executable(layout_lab $<TARGET_OBJECTS:lab_runs> timing.cpp ${untimed})
target_link_libraries(layout_lab PRIVATE lab_runs lab_models reproc)
set_source_files_properties(${untimed} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(host.cpp PROPERTIES COMPILE_DEFINITIONS TENLAY_SOURCE="${PROJECT_SOURCE_DIR}")

add_custom_target(run_demo COMMAND layout_lab mobilenet_v2 --html ${PROJECT_BINARY_DIR}/mobilenet_v2.html USES_TERMINAL VERBATIM)
