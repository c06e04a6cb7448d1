#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/cells.hpp"

namespace pairstream::cli {

struct Address {
  std::string host;  ///< May be empty. An IPv6 address has no brackets.
  std::optional<std::uint16_t> port;
};

/// Splits HOST or HOST:PORT. Gives nothing for a bad port, a URL or a list of hosts.
[[nodiscard]] inline std::optional<Address> split_address(std::string_view text) {
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  Address address{std::string(text.substr(0, colon)), {}};
  std::erase_if(address.host, [](char c) { return c == '[' || c == ']'; });
  if (address.host.find_first_of("/,") != std::string::npos) return std::nullopt;
  if (colon == std::string_view::npos) return address;
  const std::int64_t port = read_integer(text.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > UINT16_MAX) return std::nullopt;
  address.port = static_cast<std::uint16_t>(port);
  return address;
}

}  // namespace pairstream::cli
