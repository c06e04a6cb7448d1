cmake_minimum_required(VERSION 3.22)
file(STRINGS include/pairstream/version.hpp version_line REGEX "define PAIRSTREAM_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(
  pairstream
  VERSION ${version}
  DESCRIPTION "Ranking and drift monitoring for dependent sensor streams"
  LANGUAGES C CXX)

option(PAIRSTREAM_BUILD_CLI "Build the pairstream command" ${PROJECT_IS_TOP_LEVEL})
option(PAIRSTREAM_BUILD_C "Build the shared library with the C interface" ${PROJECT_IS_TOP_LEVEL})
option(PAIRSTREAM_BUILD_PYTHON "Build the Python package, which needs nanobind and NumPy" OFF)
option(PAIRSTREAM_BUILD_TESTS "Build the tests and examples" OFF)
option(PAIRSTREAM_BUILD_BENCH "Build the benchmarks, which need dlib" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Before 1.0 a minor release may change the structs, so programs are compiled again for it.
set(abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# A unity build takes a third of the time, and is the one that is tested.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(PROJECT_IS_TOP_LEVEL)
  # Options structs are filled in part by design. The last two are false alarms in libstdc++ 12.
  add_compile_options(-Wall -Wextra -Wshadow -Wpedantic -Wno-missing-field-initializers
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                      $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU) # It takes sources for headers.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
  endif()
else()
  # The warnings that another project turns on, perhaps as errors, are meant for its own code.
  add_compile_options(-w)
  set(as_system SYSTEM)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
add_subdirectory(lib)
include(cmake/Install.cmake)

if(PAIRSTREAM_BUILD_CLI)
  add_subdirectory(tools/cli)
  add_subdirectory(packaging)
endif()
if(PAIRSTREAM_BUILD_PYTHON)
  add_subdirectory(tools/python)
endif()
if(PAIRSTREAM_BUILD_BENCH)
  add_subdirectory(tools/bench)
endif()
if(PAIRSTREAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(PAIRSTREAM_BUILD_C OR PAIRSTREAM_BUILD_TESTS)
  add_subdirectory(tools/c)
endif()
