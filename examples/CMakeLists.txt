foreach(program IN ITEMS tour keyword_spotting)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE tenlay_kernels)
endforeach()

add_custom_target(run_demo COMMAND tour USES_TERMINAL)
