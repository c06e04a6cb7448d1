#pragma once

#include <algorithm>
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

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::state {

static_assert(std::endian::native == std::endian::little, "arrays are saved as they lie in memory");

template <class T>
concept Number = std::is_arithmetic_v<T> || std::same_as<T, std::byte>;

/// The named fields of one checkpoint, on their way out or in.
///
/// A class lists its fields once, in `void persist(Archive&)`, and that list both saves and loads
/// it. A plain struct may have a free `persist(Archive&, T&)` instead. While saving, `persist`
/// must change nothing. While loading, it must `require` whatever later code indexes by.
class Archive {
 public:
  /// An empty archive, for saving.
  Archive();
  /// The fields of a checkpoint, which it borrows, for loading. Throws InvalidState with the cause.
  Archive(ByteView checkpoint, std::string_view kind);
  /// Makes room for a large checkpoint, which would otherwise be copied each time that it doubled.
  void reserve(std::size_t bytes);
  /// Ends the saving, and gives the checkpoint.
  [[nodiscard]] Bytes seal(std::string_view kind);

  [[nodiscard]] bool loading() const { return loading_; }
  /// Throws InvalidState, naming the place and `rule`, if a loaded value breaks it.
  void require(bool holds, std::string_view rule) const;

  void field(std::string_view name, double& value);
  void field(std::string_view name, std::string& value);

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

  /// An enumeration whose values run from zero to `last`.
  template <class T>
    requires std::is_enum_v<T>
  void field(std::string_view name, T& value, T last) {
    auto index = static_cast<std::uint64_t>(value);
    integer(name, index);
    require(index <= static_cast<std::uint64_t>(last), "a choice must be a known one");
    if (loading_) value = static_cast<T>(index);
  }

  /// An array whose length the options have already fixed.
  template <Number T, std::size_t Extent>
  void field(std::string_view name, std::span<T, Extent> values) {
    const ByteView saved = blob(name, std::as_bytes(values));
    require(saved.size() == values.size_bytes(), "an array must have the length its options give");
    if (loading_) std::ranges::copy(saved, std::as_writable_bytes(values).begin());
  }

  /// An array that takes the length it was saved with.
  template <Number T, class Allocator>
  void field(std::string_view name, std::vector<T, Allocator>& values) {
    if (loading_) values.resize(blob(name, {}).size() / sizeof(T));
    field(name, std::span(values));
  }

  /// A list of objects. On loading, each starts as a copy of `blank`.
  template <class T>
    requires(!Number<T>)
  void field(std::string_view name, std::vector<T>& items, const T& blank = T{}) {
    group(name, [&] {
      std::size_t size = items.size();
      field("size", size);
      if (loading_) items.clear();
      // One at a time, so that a false size meets a missing field before it takes memory.
      for (std::size_t i = 0; i < size; ++i) {
        if (loading_) items.push_back(blank);
        field(std::to_string(i), items[i]);
      }
    });
  }

  /// On loading, a value that is present starts as a copy of `blank`.
  template <class T>
  void field(std::string_view name, std::optional<T>& value, const T& blank = T{}) {
    group(name, [&] {
      bool present = value.has_value();
      field("present", present);
      if (loading_) value = present ? std::optional<T>(blank) : std::nullopt;
      if (value) field("value", *value);
    });
  }

  template <class T>
    requires requires(T& object, Archive& archive) { object.persist(archive); }
  void field(std::string_view name, T& object) {
    group(name, [&] { object.persist(*this); });
  }

  template <class T>
    requires requires(T& object, Archive& archive) { persist(archive, object); }
  void field(std::string_view name, T& object) {
    group(name, [&] { persist(*this, object); });
  }

  /// Puts the fields that `body` lists under `name`.
  template <class Body>
  void group(std::string_view name, Body body) {
    const std::size_t outer = path_.size();
    path_.append(name).push_back('.');
    body();
    path_.resize(outer);
  }

  /// The usual body of a public class's `persist`. On loading, Impl is first built anew from its
  /// `dimension` and `options`, which validates them and sizes every array.
  template <class Impl>
  void configured(detail::Box<Impl>& impl) {
    auto dimension = impl->dimension;
    auto options = impl->options;
    field("dimension", dimension);
    field("options", options);
    if (loading_) impl = detail::Box<Impl>(std::in_place, dimension, options);
    impl->persist(*this);
  }

 private:
  void integer(std::string_view name, std::uint64_t& value);
  /// Saves `value` and returns it, or returns the one that was saved.
  template <class T>
  T exchange(std::string_view name, T value);
  ByteView blob(std::string_view name, ByteView bytes);

  struct Fields;
  detail::Box<Fields> fields_;
  std::string path_;
  bool loading_;
};

template <class T>
[[nodiscard]] Bytes save(std::string_view kind, const T& object) {
  Archive archive;
  const_cast<T&>(object).persist(archive);  // It only reads the object while saving.
  return archive.seal(kind);
}

/// Returns `blank`, which may be any valid T, overwritten by the checkpoint.
template <class T>
[[nodiscard]] T load(std::string_view kind, ByteView checkpoint, T blank) {
  Archive archive(checkpoint, kind);
  try {
    blank.persist(archive);
  } catch (const InvalidOptions& error) {
    archive.require(false, error.what());
  }
  return blank;
}

}  // namespace pairstream::state
