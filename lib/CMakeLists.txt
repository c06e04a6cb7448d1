find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt 8 CONFIG REQUIRED)
find_package(hwy 1.0 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PairstreamCbor REQUIRED)
# Eigen 3 and Eigen 5 each refuse any request, even a range, that the other accepts.
find_package(Eigen3 CONFIG REQUIRED)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "pairstream needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pairstream_objects OBJECT ${sources})
target_include_directories(pairstream_objects PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                      ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(pairstream_objects SYSTEM PRIVATE ${CBOR_INCLUDE_DIR})
target_link_libraries(pairstream_objects PRIVATE Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy
                                                 nlohmann_json::nlohmann_json ZLIB::ZLIB)
# No fused multiply-add behind the code's back: a value must not depend on where it was inlined.
target_compile_options(pairstream_objects PRIVATE -ffp-contract=off -fno-math-errno
                                                  -fno-semantic-interposition)
# Highway compiles each of these once per instruction set by including it again.
file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.cpp)
set_source_files_properties(${simd_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The kernels keep arrays of vectors, which SVE's sizeless types rule out; SSSE3 adds nothing.
set(simd_targets "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_definitions(pairstream_objects PRIVATE ${simd_targets})

# A row passes through a hundred small functions. In one unit the compiler can inline them, which
# saves a row about a twelfth of its time.
file(GLOB_RECURSE row_sources CONFIGURE_DEPENDS
     adapt/*.cpp core/*.cpp features/*.cpp models/rank/*.cpp monitor/*.cpp pipeline/*.cpp)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP others)
set_source_files_properties(${row_sources} PROPERTIES UNITY_GROUP rows)
set_target_properties(pairstream_objects PROPERTIES UNITY_BUILD_MODE GROUP)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(
    ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/pairstream_objects.dir/Unity/unity_rows_cxx.cxx ${simd_sources}
    PROPERTIES COMPILE_OPTIONS "--param=inline-unit-growth=200;--param=max-inline-insns-auto=120")
  # It would clear a small struct such as Step with `rep stos`, whose start costs a row 10 ns.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(pairstream_objects
                           PRIVATE -mmemset-strategy=unrolled_loop:256:noalign,libcall:-1:noalign)
  endif()
endif()

# The objects are linked into one, in which only our own names stay global. Otherwise the linker may
# swap our copy of an inline function of Eigen, say, for an application's that was built with other
# flags, and a plugin that links us would export those copies.
set_target_properties(pairstream_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(pairstream_objects PRIVATE -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
get_target_property(own_options pairstream_objects COMPILE_OPTIONS)
function(add_sealed_library name kind global_names)
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${sealed}
    COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -Wl,--force-group-allocation
            $<TARGET_OBJECTS:pairstream_objects> -o ${sealed}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbols=${global_names} ${sealed}
    DEPENDS pairstream_objects $<TARGET_OBJECTS:pairstream_objects> ${global_names}
    COMMAND_EXPAND_LISTS VERBATIM)
  # Sealed, the objects would have AddressSanitizer register each of the program's globals twice.
  if("${CMAKE_CXX_FLAGS} ${own_options}" MATCHES "-fsanitize=[a-z,]*address")
    set(sealed $<TARGET_OBJECTS:pairstream_objects>)
  endif()
  add_library(${name} ${kind} ${sealed})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_include_directories(
    ${name} ${as_system} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE fmt::fmt hwy::hwy ZLIB::ZLIB pairstream::cbor)
endfunction()

# What users link. It is static or shared as BUILD_SHARED_LIBS says, and offers the public API alone.
include(PublicNames)
write_public_names(${CMAKE_CURRENT_BINARY_DIR}/public_names.txt)
add_sealed_library(pairstream "" ${CMAKE_CURRENT_BINARY_DIR}/public_names.txt)
add_library(pairstream::pairstream ALIAS pairstream)
set_target_properties(pairstream PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})

# What the command, the C library and the Python module link, since they use inner parts too.
add_sealed_library(pairstream_whole STATIC ${CMAKE_CURRENT_SOURCE_DIR}/own_names.txt)
set_target_properties(pairstream_whole PROPERTIES EXCLUDE_FROM_ALL ON)

# What tests and benchmarks need to reach behind the public headers.
add_library(pairstream_internal INTERFACE)
target_compile_definitions(pairstream_internal INTERFACE ${simd_targets})
target_include_directories(pairstream_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(
  pairstream_internal INTERFACE pairstream_whole Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy
                                nlohmann_json::nlohmann_json ZLIB::ZLIB)
