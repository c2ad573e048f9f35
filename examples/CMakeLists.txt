include(${PROJECT_SOURCE_DIR}/support/program_support.cmake)

foreach(program IN ITEMS tour keyword_spotting)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE tenlay::kernels program_support)
endforeach()

# Their time goes to files and to the kernels.
foreach(program IN ITEMS inspect_program bundle_program)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE tenlay::kernels program_support)
  target_compile_options(${program} PRIVATE -O0)
endforeach()

# These only reason about operators, so they need no kernel. Nor do they need the time that optimizing takes.
foreach(program IN ITEMS check_delegates own_target)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE program_support)
  target_compile_options(${program} PRIVATE -O0)
endforeach()

add_subdirectory(cortex_m)
add_subdirectory(language_model)
