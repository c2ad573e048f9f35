include(${PROJECT_SOURCE_DIR}/bench/lab/models.cmake)
add_executable(embed_model $<TARGET_OBJECTS:lab_runs> embed_model.cpp)
target_link_libraries(embed_model PRIVATE lab_runs lab_models)
target_compile_options(embed_model PRIVATE -O0)

set(TENLAY_FIRMWARE_MODEL "" CACHE PATH "The model that the target run_firmware embeds. Empty for seeded weights.")
set(run ${CMAKE_COMMAND} -E env EMBED_MODEL=$<TARGET_FILE:embed_model> bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)
add_custom_target(run_firmware USES_TERMINAL VERBATIM DEPENDS embed_model
  COMMAND ${run} m55 ${CMAKE_CURRENT_BINARY_DIR}/m55 ${TENLAY_FIRMWARE_MODEL}
  COMMAND ${run} m4 ${CMAKE_CURRENT_BINARY_DIR}/m4 ${TENLAY_FIRMWARE_MODEL})
