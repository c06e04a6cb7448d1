#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "pairstream/summary.hpp"

namespace pairstream::cli {

/// Serves Prometheus metrics over HTTP, from its own thread. No label comes from the input.
class Metrics {
 public:
  /// `address` is PORT, on loopback, or HOST:PORT. Throws InvalidOptions or IoError.
  explicit Metrics(const std::string& address);
  ~Metrics();

  void publish(const StreamSummary& summary);
  void publish_checkpoint(std::optional<std::chrono::system_clock::time_point> saved_at);

 private:
  class Snapshot;
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace pairstream::cli
