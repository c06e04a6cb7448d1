#pragma once

// Including a missing file stops the compiler at once, while #error would be followed by hundreds
// of other errors.
#if __cplusplus < 202002L
#include "pairstream needs C++20: compile with -std=c++20 or later"
#endif

// CMake and the Python package read the version from here.
#define PAIRSTREAM_VERSION "0.2.0"
#define PAIRSTREAM_VERSION_MAJOR 0
#define PAIRSTREAM_VERSION_MINOR 2
#define PAIRSTREAM_VERSION_PATCH 0
