#include "state/archive.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "state/envelope.hpp"

namespace pairstream::state {
namespace {

using Json = nlohmann::json;

// A map whose length is not known until it ends.
constexpr std::byte cbor_open_map{0xbf};
constexpr std::byte cbor_close{0xff};

/// Reads one flat CBOR map. It stops at any nesting, so no input can exhaust the stack.
class FlatMapReader final : public nlohmann::json_sax<Json> {
 public:
  explicit FlatMapReader(Json& map) : map_(&map) {}

  bool start_object(std::size_t /*size*/) override { return !std::exchange(opened_, true); }
  bool end_object() override { return true; }
  bool key(string_t& name) override {
    key_ = name;
    return true;
  }
  bool number_unsigned(number_unsigned_t value) override { return put(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return put(value); }
  bool string(string_t& value) override { return put(std::move(value)); }
  bool binary(binary_t& value) override { return put(Json::binary(std::move(value))); }

  bool null() override { return false; }
  bool boolean(bool /*value*/) override { return false; }
  bool number_integer(number_integer_t /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return false; }
  bool end_array() override { return false; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool put(Json value) {
    (*map_)[key_] = std::move(value);
    return opened_;
  }

  Json* map_;
  std::string key_;
  bool opened_ = false;
};

}  // namespace

/// A fleet's checkpoint runs to hundreds of megabytes, so no second copy of it is ever built: a
/// saved field is encoded at once, and a loaded array is released when the next one is asked for.
struct Archive::Fields {
  Bytes saved;
  std::vector<std::uint8_t> encoded;
  Json map = Json::object();
  std::string last_array;

  void append(const std::string& name, const Json& value) {
    encoded.clear();
    Json::to_cbor(name, encoded);
    Json::to_cbor(value, encoded);
    const ByteView bytes = std::as_bytes(std::span(encoded));
    saved.insert(saved.end(), bytes.begin(), bytes.end());
  }

  [[nodiscard]] const Json& find(const std::string& name, Json::value_t type) const {
    const auto found = map.find(name);
    if (found == map.end() || found->type() != type) {
      throw InvalidState(fmt::format("the checkpoint is corrupt: it lacks the field {}", name));
    }
    return *found;
  }

  template <class T>
  void exchange(const std::string& name, T& value, bool loading) {
    if (loading) {
      value = find(name, Json(T{}).type()).template get<T>();
    } else {
      append(name, value);
    }
  }
};

Archive::Archive() : fields_(std::in_place), loading_(false) {
  fields_->saved = blank_header();
  fields_->saved.push_back(cbor_open_map);
}

Archive::Archive(ByteView checkpoint, std::string_view kind)
    : fields_(std::in_place), loading_(true) {
  const ByteView body = unwrap(kind, checkpoint);
  const auto* first = reinterpret_cast<const char*>(body.data());
  FlatMapReader reader(fields_->map);
  require(Json::sax_parse(first, first + body.size(), &reader, Json::input_format_t::cbor),
          "the body must be one flat CBOR map");
}

Bytes Archive::seal(std::string_view kind) {
  fields_->saved.push_back(cbor_close);
  return complete(kind, std::move(fields_->saved));
}

void Archive::require(bool holds, std::string_view rule) const {
  if (holds || !loading_) return;
  throw InvalidState(fmt::format("the checkpoint is corrupt at {}*: {}", path_, rule));
}

void Archive::field(std::string_view name, double& value) {
  fields_->exchange(path_ + std::string(name), value, loading_);
}

void Archive::field(std::string_view name, std::string& value) {
  fields_->exchange(path_ + std::string(name), value, loading_);
}

void Archive::integer(std::string_view name, std::uint64_t& value) {
  fields_->exchange(path_ + std::string(name), value, loading_);
}

ByteView Archive::blob(std::string_view name, ByteView bytes) {
  const std::string key = path_ + std::string(name);
  if (loading_) {
    if (key != fields_->last_array) fields_->map.erase(std::exchange(fields_->last_array, key));
    return std::as_bytes(std::span(fields_->find(key, Json::value_t::binary).get_binary()));
  }
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  fields_->append(key, Json::binary(std::vector(first, first + bytes.size())));
  return bytes;
}

}  // namespace pairstream::state
