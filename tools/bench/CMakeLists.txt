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
