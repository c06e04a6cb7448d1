find_package(doctest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Threads REQUIRED)

# The library does the heavy work, so the tests themselves are compiled for a quick build.
add_compile_options(-O1)

add_library(test_main OBJECT support/main.cpp)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(test_main PUBLIC pairstream_internal doctest::doctest rapidcheck
                                       Threads::Threads)

# The *_test.cpp files of each folder make one program, test_<folder>.
add_custom_target(unit_tests)
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  if(NOT TARGET test_${area})
    add_executable(test_${area})
    target_link_libraries(test_${area} PRIVATE test_main)
    add_dependencies(unit_tests test_${area})
    add_test(NAME ${area} COMMAND test_${area} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${area} PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
  endif()
  target_sources(test_${area} PRIVATE ${source})
endforeach()

add_subdirectory(fuzz)
