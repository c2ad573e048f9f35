# What the lab shares with embed_model: it reads a model, runs it here, and writes it as a header.
include_guard(GLOBAL)
include(${PROJECT_SOURCE_DIR}/support/program_support.cmake)

# The linker keeps the first copy of an inline function, so the file that is timed comes first.
add_library(lab_runs OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/trial.cpp ${CMAKE_CURRENT_LIST_DIR}/values.cpp)
target_link_libraries(lab_runs PUBLIC tenlay_develop program_threads)

# These are not timed, and optimizing them would only delay the demo.
set(sources agreement.cpp built_in.cpp layers.cpp limits.cpp model.cpp model_file.cpp network_file.cpp options.cpp
  placement.cpp embed/board_plan.cpp embed/convolutions.cpp embed/header.cpp embed/source_text.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(lab_models STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(lab_models PUBLIC tenlay::kernels program_support)
target_compile_options(lab_models PRIVATE -O0)
