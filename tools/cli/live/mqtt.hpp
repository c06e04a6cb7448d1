#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/source.hpp"
#include "live/topic_pattern.hpp"
#include "options/arguments.hpp"

struct mosquitto;          // NOLINT(readability-identifier-naming)
struct mosquitto_message;  // NOLINT(readability-identifier-naming)

namespace pairstream::cli {

struct MqttOptions {
  std::string broker;  ///< HOST or HOST:PORT; empty if there is none.
  std::vector<std::string> topics;
  std::string client_id;
  std::string user;
  std::string password_file;
  bool tls = false;
  std::string ca_file;
  std::string certificate;
  std::string key_file;
  std::string publish;

  void declare(Arguments& arguments);
  /// Whether every topic has this column. Throws InvalidOptions for a bad pattern.
  [[nodiscard]] bool has_column(std::string_view name) const;
};

/// A lasting session with a broker, at QoS 1, which reconnects for as long as it takes.
///
/// It has no thread, and uses the network only during its calls. A message is acknowledged in the
/// read after the one that returned it, so that the caller can first write it to the journal.
class MqttSession {
 public:
  /// Checks the options and connects to nothing. `state` names the session, unless the options do.
  MqttSession(const MqttOptions& options, const std::string& state);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;
  ~MqttSession();

  /// A line of JSON for each message. It connects on its first read, and is otherwise as a
  /// file_source on a pipe. `this` must outlive it.
  /// With `stamped`, each has the time in the field "arrived".
  [[nodiscard]] std::unique_ptr<Source> lines(PauseHandler on_pause, bool stamped);
  /// Queues a message under the topic of --publish.
  void publish(std::string_view level, std::string_view payload);
  /// Sends the last acknowledgements, and what is left to publish.
  void close();

 private:
  class Lines;
  using Clock = std::chrono::steady_clock;

  void secure();
  void listen();
  void connect_if_due();
  /// Sends what is queued, and takes what arrives within `patience`.
  void exchange(std::chrono::milliseconds patience);
  void on_connect(int reason);
  void on_subscribe(int granted);
  void on_message(const mosquitto_message& message);
  void lose_connection(int cause);

  MqttOptions options_;
  std::vector<TopicPattern> patterns_;
  std::string host_;
  int port_;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
  std::string arrived_;
  std::string refusal_;         ///< Why the broker refused, if trying again cannot help.
  std::string complaint_;       ///< libmosquitto's logged errors, which say more than its codes.
  std::size_t unanswered_ = 0;  ///< Subscriptions that the broker has yet to confirm.
  bool stamped_ = false;
  bool linked_ = false;
  bool ever_accepted_ = false;
  bool told_of_loss_ = false;
  bool told_of_retained_ = false;
  Clock::time_point next_attempt_;
  std::chrono::milliseconds retry_wait_{0};
};

}  // namespace pairstream::cli
