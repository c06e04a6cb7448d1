#pragma once

#include <stdexcept>

#include "pairstream/version.hpp"

namespace pairstream {

/// The base of everything this library throws. A call that throws has changed nothing.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A row or argument that cannot be used: a wrong width, an infinite value.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// An option outside its range, or one that rules out what was asked for.
class InvalidOptions : public Error {
 public:
  using Error::Error;
};

/// Saved bytes that are truncated, corrupt, not a checkpoint, too new or of another kind.
class InvalidState : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read, written or locked.
class IoError : public Error {
 public:
  using Error::Error;
};

}  // namespace pairstream
