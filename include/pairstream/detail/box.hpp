#pragma once

#include <memory>
#include <utility>

#include "pairstream/version.hpp"

namespace pairstream::detail {

struct Access;

/// Owns a T that the header leaves incomplete (a pimpl), with deep copies and const propagation. It
/// keeps Eigen and Highway out of the public headers without five special members per class.
template <class T>
class Box {
 public:
  template <class... Arguments>
  explicit Box(std::in_place_t /*tag*/, Arguments&&... arguments)
      : value_(new T(std::forward<Arguments>(arguments)...), [](T* value) { delete value; }),
        clone_([](const T& value) { return new T(value); }) {}

  Box(const Box& other)
      : value_(other.clone_(*other), other.value_.get_deleter()), clone_(other.clone_) {}
  Box(Box&&) noexcept = default;
  Box& operator=(const Box& other) {
    if (this != &other) *this = Box(other);
    return *this;
  }
  Box& operator=(Box&&) noexcept = default;
  ~Box() = default;

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T, void (*)(T*)> value_;
  T* (*clone_)(const T&);
};

}  // namespace pairstream::detail
