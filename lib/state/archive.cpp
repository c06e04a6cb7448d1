#include "state/archive.hpp"

#include <fmt/core.h>

#include "state/envelope.hpp"
#include "state/field_map.hpp"

namespace pairstream::state {

struct Archive::Fields {
  Bytes saved;
  FieldMap loaded;
};

Archive::Archive() : fields_(std::in_place), loading_(false) {
  fields_->saved = blank_header();
  open_map(fields_->saved);
}

Archive::Archive(ByteView checkpoint, std::string_view kind)
    : fields_(std::in_place), loading_(true) {
  std::optional<FieldMap> found = read_map(unwrap(kind, checkpoint));
  require(found.has_value(), "the body must be one flat CBOR map");
  if (found) fields_->loaded = *std::move(found);
}

void Archive::reserve(std::size_t bytes) { fields_->saved.reserve(bytes); }

Bytes Archive::seal(std::string_view kind) {
  close_map(fields_->saved);
  return complete(kind, std::move(fields_->saved));
}

void Archive::require(bool holds, std::string_view rule) const {
  if (holds || !loading_) return;
  throw InvalidState(fmt::format("the checkpoint is corrupt at {}*: {}", path_, rule));
}

template <class T>
T Archive::exchange(std::string_view name, T value) {
  const std::string key = path_ + std::string(name);
  if (!loading_) {
    append_field(fields_->saved, key, value);
    return value;
  }
  const auto found = fields_->loaded.find(key);
  if (found != fields_->loaded.end() && std::holds_alternative<T>(found->second))
    return std::get<T>(found->second);
  throw InvalidState(fmt::format("the checkpoint is corrupt: it lacks the field {}", key));
}

void Archive::field(std::string_view name, double& value) {
  if (const double saved = exchange(name, value); loading_) value = saved;
}

void Archive::field(std::string_view name, std::string& value) {
  if (const auto saved = exchange<std::string_view>(name, value); loading_) value = saved;
}

void Archive::integer(std::string_view name, std::uint64_t& value) {
  value = exchange(name, value);
}

ByteView Archive::blob(std::string_view name, ByteView bytes) { return exchange(name, bytes); }

}  // namespace pairstream::state
