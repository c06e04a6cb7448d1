find_package(Threads REQUIRED)

# Each example does one task, and runs with the tests.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE pairstream::pairstream Threads::Threads)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
