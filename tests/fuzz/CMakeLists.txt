# libFuzzer targets, which need clang. tools/fuzz.sh builds and runs them.
function(add_fuzzer name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(checkpoint_fuzzer pairstream_internal)
if(PAIRSTREAM_BUILD_CLI)
  add_fuzzer(reader_fuzzer pairstream_cli_parts)
endif()
