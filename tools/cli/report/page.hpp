#pragma once

#include <string_view>

namespace pairstream::cli {

/// page.html with its style and scripts in place, as CMake puts it together.
[[nodiscard]] std::string_view report_page();

}  // namespace pairstream::cli
