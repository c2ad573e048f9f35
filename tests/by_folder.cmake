# Compiles a target's *_test.cpp files as one file for each folder, since parsing the headers is much of their cost to
# the compiler, and most of it to clang-tidy. Clang's analyzer reads the files that a "UnifiedSource" includes.
function(compile_tests_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "([a-z]+)/[a-z0-9_]+_test\\.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()
