#include "state/archive.hpp"

#include <fmt/format.h>

#include "pairstream/loss.hpp"
#include "state/envelope.hpp"
#include "state/field_map.hpp"
#include "state/upgrade/upgrade.hpp"

namespace pairstream::state {

struct Archive::Fields {
  Bytes saved;
  std::optional<FileEnvelope> file;
  std::shared_ptr<FieldMap> loaded;
  std::string key;  ///< Scratch.
};

Archive::Archive() : fields_(std::in_place), loading_(false) {
  fields_->saved = blank_header();
  open_map(fields_->saved);
}

Archive::Archive(const io::Descriptor& file) : fields_(std::in_place), loading_(false) {
  fields_->file.emplace(file);
  open_map(fields_->saved);
}

Archive::Archive(ByteView checkpoint, std::string_view kind)
    : fields_(std::in_place), loading_(true) {
  fields_->loaded = std::make_shared<FieldMap>(unwrap(kind, checkpoint));
  upgrade(*fields_->loaded, kind, version_of(checkpoint));
}

void Archive::reserve(std::size_t bytes) { fields_->saved.reserve(bytes); }

Bytes Archive::seal(std::string_view kind) {
  close_map(fields_->saved);
  auto& file = fields_->file;
  if (!file) return complete(kind, std::move(fields_->saved));
  file->append(fields_->saved);
  file->complete(kind);
  return {};
}

void Archive::refuse(std::string_view rule) const {
  throw InvalidState(fmt::format("the checkpoint is corrupt at {}*: {}", path_, rule));
}

void Archive::require_all_read() const {
  if (const auto name = fields_->loaded->first_unread()) {
    throw InvalidState(fmt::format(
        "the checkpoint has the field {}, which this build does not know; upgrade pairstream",
        *name));
  }
}

bool Archive::has(std::string_view name) const {
  return fields_->loaded->contains(path_ + std::string(name));
}

template <class T>
std::optional<T> Archive::exchange(std::string_view name, T value) {
  constexpr std::size_t piece_bytes = 1U << 18U;
  const std::string& key = fields_->key.assign(path_).append(name);
  if (!loading_) {
    if (auto& file = fields_->file; file && fields_->saved.size() >= piece_bytes) {
      file->append(fields_->saved);
      fields_->saved.clear();
    }
    append_field(fields_->saved, key, value);
    return std::nullopt;
  }
  const std::optional<T> saved = fields_->loaded->read<T>(key);
  reads_ += saved.has_value();
  return saved;
}

void Archive::field(std::string_view name, double& value) {
  if (const auto saved = exchange(name, value)) value = *saved;
}

void Archive::field(std::string_view name, std::string& value) {
  if (const auto saved = exchange<std::string_view>(name, value)) value = *saved;
}

void Archive::field(std::string_view name, Loss& loss) {
  std::string word = loss->name();
  field(name, word);
  try {
    if (word != loss->name()) loss = Loss::named(word);
  } catch (const InvalidOptions&) {
    refuse("its loss, '" + word + "', is not built in, so pass it to load()");
  }
}

void Archive::field(std::string_view name, std::vector<std::string>& texts) {
  std::string joined;
  std::vector<std::uint64_t> lengths;
  for (const std::string& text : texts) {
    joined += text;
    lengths.push_back(text.size());
  }
  group(name, [&] {
    field("joined", joined);
    field("lengths", lengths);
  });
  if (!loading_) return;
  texts.clear();
  std::string_view rest = joined;
  for (const std::uint64_t length : lengths) {
    require(length <= rest.size(), "a text must lie within its list");
    texts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
}

void Archive::integer(std::string_view name, std::uint64_t& value) {
  value = exchange(name, value).value_or(value);
}

std::size_t Archive::choice(std::string_view name, std::size_t chosen,
                            std::span<const char* const> words) {
  const auto saved = exchange<std::string_view>(name, words[chosen]);
  if (!saved) return chosen;
  const auto found = std::ranges::find(words, *saved);
  require(found != words.end(), "a choice must be a known one");
  return found - words.begin();
}

std::optional<ByteView> Archive::array(std::string_view name, ByteView bytes) {
  return exchange(name, bytes);
}

}  // namespace pairstream::state
