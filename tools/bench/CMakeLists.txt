find_package(dlib CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

# Each source file is one part of tools/bench.sh.
file(GLOB parts CONFIGURE_DEPENDS *.cpp)
foreach(source ${parts})
  cmake_path(GET source STEM part)
  add_executable(bench_${part} ${source})
  target_include_directories(bench_${part} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(bench_${part} PRIVATE pairstream_internal dlib::dlib)
endforeach()

find_package(hwy CONFIG REQUIRED)
add_library(bench_avx2 MODULE matrix/avx2.cpp)
target_link_libraries(bench_avx2 PRIVATE hwy::hwy)
set_target_properties(bench_avx2 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
