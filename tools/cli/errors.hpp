#pragma once

#include <exception>

#include "pairstream/errors.hpp"

// What the command line throws besides the library's errors. InvalidInput marks one bad row, which
// is counted and skipped; InvalidOptions is bad usage, exit status 2; the rest end with status 1.
namespace pairstream::cli {

/// Input that cannot be read any further: ambiguous, of another format, or past a limit.
class UnreadableInput : public Error {
 public:
  using Error::Error;
};

/// A stop was asked for, and nothing is reading the output.
class OutputBlocked : public IoError {
 public:
  OutputBlocked() : IoError("stopped while the output was blocked; the last checkpoint stands") {}
};

/// SIGINT or SIGTERM arrived, and every row received before it has been handed over.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace pairstream::cli
