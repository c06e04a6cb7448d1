find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(date CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt 8 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(Threads REQUIRED)
# Its CMake package would also require libcurl, for a part that is not used here.
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull)
find_library(CSV_LIBRARY csv REQUIRED)
find_file(DYGRAPHS_SCRIPT dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED)

# The report's page is built into the program, as one text with its style and scripts in place.
set(parts report/page.html report/page.css report/page.js ${DYGRAPHS_SCRIPT})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
file(READ report/page.html page)
file(READ report/page.css style)
file(READ report/page.js script)
file(READ ${DYGRAPHS_SCRIPT} dygraphs)
string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" dygraphs "${dygraphs}")
string(CONFIGURE "${page}" page @ONLY)
configure_file(report/page.cpp.in page.cpp @ONLY)
set(page_source ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
set_source_files_properties(${page_source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
# GCC finds an unset variable in how the date library reads seconds, which it is never asked to.
set_source_files_properties(
  input/times.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# Everything but main(), so that tests and fuzzers can link the readers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(pairstream_cli_parts STATIC ${sources} ${page_source})
target_include_directories(pairstream_cli_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                       ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(pairstream_cli_parts PRIVATE -fno-semantic-interposition)
target_link_libraries(
  pairstream_cli_parts
  PUBLIC pairstream_whole FastFloat::fast_float fmt::fmt
  PRIVATE Boost::headers CLI11::CLI11 date::date nlohmann_json::nlohmann_json simdjson::simdjson
          Threads::Threads PkgConfig::mosquitto PkgConfig::prometheus ${CSV_LIBRARY})

add_executable(pairstream_cli main.cpp)
set_target_properties(pairstream_cli PROPERTIES OUTPUT_NAME pairstream)
target_link_libraries(pairstream_cli PRIVATE pairstream_cli_parts)
install(TARGETS pairstream_cli COMPONENT command)
