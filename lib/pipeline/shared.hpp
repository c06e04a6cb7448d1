#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <concepts>
#include <utility>

#include "state/archive.hpp"

namespace pairstream::pipeline {

/// A copy-on-write value. Copies may live on different threads: unlike shared_ptr::use_count, this
/// count is read with acquire ordering.
template <class T>
class Shared {
 public:
  Shared()
    requires std::default_initializable<T>
      : Shared(T()) {}
  explicit Shared(T value) : node_(new Node(std::move(value))) {}

  const T& operator*() const { return node_->value; }
  const T* operator->() const { return &node_->value; }

  T& write() {
    if (node_->use_count() > 1) unshare();
    return node_->value;
  }

  void persist(state::Archive& archive) {
    archive.contents(archive.loading() ? write() : node_->value);
  }

 private:
  struct Node : boost::intrusive_ref_counter<Node> {
    explicit Node(T initial) : value(std::move(initial)) {}
    T value;
  };

  [[gnu::noinline]] void unshare() { node_ = new Node(node_->value); }

  boost::intrusive_ptr<Node> node_;
};

}  // namespace pairstream::pipeline
