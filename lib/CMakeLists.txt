find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt 8 CONFIG REQUIRED)
find_package(hwy 1.0 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CBOR_LIBRARY cbor REQUIRED) # Older releases come with no CMake package.
find_path(CBOR_INCLUDE_DIR cbor.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pairstream STATIC ${sources})
add_library(pairstream::pairstream ALIAS pairstream)
target_compile_features(pairstream PUBLIC cxx_std_20)
target_include_directories(
  pairstream
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(pairstream SYSTEM PRIVATE ${CBOR_INCLUDE_DIR})
target_link_libraries(
  pairstream
  PRIVATE fmt::fmt hwy::hwy ZLIB::ZLIB ${CBOR_LIBRARY}
          # Header-only, so a program that links the installed library does not need them.
          $<BUILD_INTERFACE:Boost::headers>
          $<BUILD_INTERFACE:Eigen3::Eigen>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# No fused multiply-add behind the code's back: a value must not depend on where it was inlined.
target_compile_options(pairstream PRIVATE -ffp-contract=off -fno-math-errno
                                          -fno-semantic-interposition)

# Highway compiles each of these once per instruction set by including it again.
file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.cpp)
set_source_files_properties(${simd_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The kernels keep arrays of vectors, which SVE's sizeless types rule out; SSSE3 adds nothing.
set(simd_targets "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_definitions(pairstream PRIVATE ${simd_targets})

# What tests and benchmarks need to reach behind the public headers.
add_library(pairstream_internal INTERFACE)
target_compile_definitions(pairstream_internal INTERFACE ${simd_targets})
target_include_directories(pairstream_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(
  pairstream_internal INTERFACE pairstream Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy
                                nlohmann_json::nlohmann_json ZLIB::ZLIB)
