#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "pairstream/stream.hpp"

namespace pairstream::cli {

/// One HTML page of charts that needs no other file. Its size and memory do not grow with the rows.
class Report {
 public:
  /// Throws IoError unless `path` can be written. `title` names the input.
  Report(const std::string& path, const std::string& title);
  ~Report();

  /// Before the first row, and after each change of sensors.
  void set_columns(std::span<const std::string> columns);
  /// May run on another thread while `add_event` is called, since the two share nothing.
  void add_row(const Stream& stream, const Observation& row, const Step& step);
  void add_event(std::string_view json);

  /// Replaces the page.
  void write(const Stream& stream) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace pairstream::cli
