# A project of someone else's, which takes pairstream from an installation or from a git URL.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(PAIRSTREAM_URL)
  include(FetchContent)
  FetchContent_Declare(pairstream GIT_REPOSITORY ${PAIRSTREAM_URL} GIT_TAG ${PAIRSTREAM_TAG})
  FetchContent_MakeAvailable(pairstream)
else()
  find_package(pairstream 0.1 REQUIRED)
endif()

add_executable(consumer ${SOURCE})
target_link_libraries(consumer PRIVATE pairstream::pairstream)
