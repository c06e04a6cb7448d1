#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/access.hpp"
#include "fields/field.hpp"
#include "pairstream/checkpoint.hpp"
#include "pairstream/errors.hpp"

namespace pairstream {
class Loss;
namespace io {
class Descriptor;
}
}  // namespace pairstream

namespace pairstream::state {

static_assert(std::endian::native == std::endian::little, "an array's numbers are not reordered");

template <class T>
concept Number = (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || std::same_as<T, std::byte>;
template <class T>
concept NumberArray = Number<typename T::value_type> && std::is_trivially_copyable_v<T>;

/// Saves or loads the named fields of one checkpoint.
///
/// A class lists its fields once, in `void persist(Archive&)` or a free `persist(Archive&, T&)`,
/// and that list both saves and loads it. While saving, `persist` must change nothing. While
/// loading, it must check with `require` every value that later code uses as an index.
///
/// A field that the checkpoint lacks keeps the value that it was constructed with, so a new field
/// needs no upgrade. A saved field that nothing reads is an error, so none is silently lost.
class Archive {
 public:
  /// An empty archive, for saving.
  Archive();
  /// The same, but it writes to a new file as it goes, and so needs little memory.
  explicit Archive(const io::Descriptor& file);
  /// The fields of a checkpoint of any version, which it borrows, for loading. Throws InvalidState.
  Archive(ByteView checkpoint, std::string_view kind);
  /// Reserves memory for a large checkpoint, to avoid copying it as it grows.
  void reserve(std::size_t bytes);
  /// Ends the saving, and returns the checkpoint unless that has gone to a file.
  Bytes seal(std::string_view kind);

  /// Runs `body`, which must read every field. InvalidOptions from it is rethrown as InvalidState.
  template <class Body>
  auto load(const Body& body) {
    try {
      auto loaded = body();
      require_all_read();
      return loaded;
    } catch (const InvalidOptions& error) {
      refuse(error.what());
    }
  }

  [[nodiscard]] bool loading() const { return loading_; }
  /// Throws InvalidState, naming the place and `rule`, if a loaded value breaks it.
  void require(bool holds, std::string_view rule) const {
    if (!holds && loading_) refuse(rule);
  }

  void field(std::string_view name, double& value);
  void field(std::string_view name, std::string& value);
  /// Saved by name. To load a loss that is not built in, `loss` must already hold it.
  void field(std::string_view name, Loss& loss);
  /// Saved as two fields, since one for each text would make a fleet slow to save.
  void field(std::string_view name, std::vector<std::string>& texts);

  void field(std::string_view name, float& value) {
    double wide = value;
    field(name, wide);
    if (loading_) value = static_cast<float>(wide);
  }

  template <std::integral T>
  void field(std::string_view name, T& value) {
    auto bits = static_cast<std::uint64_t>(value);
    integer(name, bits);
    require(static_cast<std::uint64_t>(static_cast<T>(bits)) == bits, "an integer must fit");
    if (loading_) value = static_cast<T>(bits);
  }

  /// Saved by name, so that the enumerators may be reordered.
  template <Worded T>
  void field(std::string_view name, T& value) {
    const auto chosen = choice(name, static_cast<std::size_t>(value), words_for(value));
    if (loading_) value = static_cast<T>(chosen);
  }

  /// An array whose length the options have already fixed.
  template <Number T, std::size_t Extent>
  void field(std::string_view name, std::span<T, Extent> values) {
    const std::optional<ByteView> saved = array(name, std::as_bytes(values));
    if (!saved) return;
    require(saved->size() == values.size_bytes(), "an array must have the length its options give");
    std::ranges::copy(*saved, std::as_writable_bytes(values).begin());
  }

  /// An array that takes the length it was saved with.
  template <Number T, class Allocator>
  void field(std::string_view name, std::vector<T, Allocator>& values) {
    if (const auto saved = loading_ ? array(name, {}) : std::nullopt) {
      values.resize(saved->size() / sizeof(T));
    }
    field(name, std::span(values));
  }

  /// A list of objects. On loading, each starts as a copy of `blank`.
  template <class T>
    requires(!Number<T> && !std::same_as<T, std::string>)
  void field(std::string_view name, std::vector<T>& items, const T& blank = T{}) {
    group(name, [&] {
      std::size_t size = items.size();
      if (loading_ && !has("size")) return;
      field("size", size);
      if (loading_) items.clear();
      for (std::size_t i = 0; i < size; ++i) {
        if (loading_) items.push_back(blank);
        item(i, [&] { contents(items[i]); });
      }
    });
  }

  /// On loading, an empty `value` starts as a copy of `blank` if the checkpoint has one.
  template <class T>
  void field(std::string_view name, std::optional<T>& value, const T& blank = T{}) {
    group(name, [&] {
      bool present = value.has_value();
      field("present", present);
      if (present != value.has_value()) value = present ? std::optional<T>(blank) : std::nullopt;
      if (value) field("value", *value);
    });
  }

  template <class T>
    requires Listed<T> || requires(T& object, Archive& archive) { object.persist(archive); } ||
             requires(T& object, Archive& archive) { persist(archive, object); }
  void field(std::string_view name, T& object) {
    group(name, [&] { contents(object); });
  }

  /// The fields of an object, with no name around them.
  template <class T>
  void contents(T& object) {
    if constexpr (Listed<T>) {
      each_field(object, [&](const Field& each, auto& value) { field(each.name, value); });
    } else if constexpr (requires { object.persist(*this); }) {
      object.persist(*this);
    } else {
      persist(*this, object);
    }
  }

  /// A long list of small structs, as one array for each member. `members(record, visit)` calls
  /// `visit(name, member)` for each, which is a number or a std::array of numbers. A vector takes
  /// the length that it was saved with.
  template <class Records, class Members>
  void records(std::string_view name, Records&& all, const Members& members) {
    group(name, [&] {
      std::ranges::range_value_t<Records> any{};
      std::size_t index = 0;
      members(any, [&](std::string_view member_name, const auto& member) {
        column(member_name, sizeof member, index++, all, members);
      });
    });
  }

  /// Puts the fields that `body` lists under `name`.
  template <class Body>
  void group(std::string_view name, Body body) {
    const std::size_t outer = path_.size();
    path_.append(name).push_back('.');
    body();
    path_.resize(outer);
  }

  /// A numbered group. It must hold a field, so that a corrupt count is rejected before it
  /// allocates much memory.
  template <class Body>
  void item(std::size_t number, Body body) {
    const std::size_t read = reads_;
    group(std::to_string(number), body);
    require(reads_ > read, "a list must have all its items");
  }

  /// The usual `persist` of a public class. On loading, its Impl is first built anew from its
  /// `options`, and its `dimension` if it has one, which validates them and sizes every array.
  template <class Public>
  void configured(Public& object) {
    auto& impl = detail::Access::impl(object);
    auto options = impl->options;
    if constexpr (requires { impl->dimension; }) {
      auto dimension = impl->dimension;
      field("dimension", dimension);
      field("options", options);
      if (loading_) impl = std::remove_cvref_t<decltype(impl)>(std::in_place, dimension, options);
    } else {
      field("options", options);
      if (loading_) impl = std::remove_cvref_t<decltype(impl)>(std::in_place, options);
    }
    impl->persist(*this);
  }

 private:
  [[noreturn]] void refuse(std::string_view rule) const;
  void require_all_read() const;
  [[nodiscard]] bool has(std::string_view name) const;
  void integer(std::string_view name, std::uint64_t& value);
  std::size_t choice(std::string_view name, std::size_t chosen, std::span<const char* const> words);
  /// Saving writes `value` and returns nothing. Loading returns the saved value, if there is one.
  template <class T>
  std::optional<T> exchange(std::string_view name, T value);
  std::optional<ByteView> array(std::string_view name, ByteView bytes);

  /// Member number `index` of every record.
  template <class Records, class Members>
  void column(std::string_view name, std::size_t width, std::size_t index, Records& all,
              const Members& members) {
    const auto for_each = [&](const auto& copy) {
      for (std::size_t i = 0; i < all.size(); ++i) {
        std::size_t position = 0;
        members(all[i], [&]<class T>(std::string_view /*name*/, T& member) {
          static_assert(Number<T> || NumberArray<T>);
          if (position++ == index) copy(&member, i * sizeof member, sizeof member);
        });
      }
    };
    Bytes bytes(loading_ ? 0 : all.size() * width);
    if (!loading_) {
      for_each([&](void* from, auto at, auto size) { std::memcpy(&bytes[at], from, size); });
    }
    const std::optional<ByteView> saved = array(name, bytes);
    if (!saved) return;
    if constexpr (requires { all.resize(0); }) {
      if (index == 0) all.resize(saved->size() / width);
    }
    require(saved->size() == all.size() * width, "each record must be whole");
    for_each([&](void* to, auto at, auto size) { std::memcpy(to, &(*saved)[at], size); });
  }

  struct Fields;
  detail::Box<Fields> fields_;
  std::string path_;
  std::size_t reads_ = 0;
  bool loading_;
};

template <class T>
[[nodiscard]] Bytes save(std::string_view kind, const T& object) {
  Archive archive;
  archive.contents(const_cast<T&>(object));  // It only reads the object while saving.
  return archive.seal(kind);
}

/// Returns `blank`, which may be any valid T, overwritten by the checkpoint.
template <class T>
[[nodiscard]] T load(std::string_view kind, ByteView checkpoint, T blank) {
  Archive archive(checkpoint, kind);
  return archive.load([&] {
    archive.contents(blank);
    return std::move(blank);
  });
}

}  // namespace pairstream::state
