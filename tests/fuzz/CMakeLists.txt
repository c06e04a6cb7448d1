# libFuzzer targets, which need clang. tools/fuzz.sh builds and runs them.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE pairstream_internal)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
