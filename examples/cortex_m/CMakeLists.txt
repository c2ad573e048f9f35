add_executable(embed_model embed_model.cpp)
target_link_libraries(embed_model PRIVATE tenlay_kernels)
target_compile_options(embed_model PRIVATE -O0)

set(TENLAY_FIRMWARE_MODEL "" CACHE PATH "The folder that the target run_firmware embeds. Empty for seeded weights.")
add_custom_target(run_firmware USES_TERMINAL)
foreach(core IN ITEMS m55 m4)
  add_custom_command(TARGET run_firmware POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env EMBED_MODEL=$<TARGET_FILE:embed_model>
      bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${core} ${CMAKE_CURRENT_BINARY_DIR}/${core} ${TENLAY_FIRMWARE_MODEL})
endforeach()
add_dependencies(run_firmware embed_model)
