#include "live/mqtt.hpp"

#include <fmt/format.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <utility>

#include "errors.hpp"
#include "input/text.hpp"
#include "options/address.hpp"
#include "output/console.hpp"
#include "pipeline/take/fingerprint.hpp"
#include "signals.hpp"

namespace pairstream::cli {
namespace {

using namespace std::chrono_literals;

constexpr int at_least_once = 1;
constexpr int keep_alive_seconds = 60;
constexpr std::size_t most_arrived_bytes = std::size_t{32} << 10U;

MqttSession& session_of(void* self) { return *static_cast<MqttSession*>(self); }
const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

std::pair<std::string, int> broker_address(const std::string& text, bool tls) {
  const std::optional<Address> address = split_address(text);
  if (!address || address->host.empty() || address->port == 0) {
    throw InvalidOptions(fmt::format("--mqtt: {} is not HOST or HOST:PORT", quote(text)));
  }
  return {address->host, address->port.value_or(tls ? 8883 : 1883)};
}

/// The same at each start, and unlike that of another state or machine.
std::string session_name(const std::string& state) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string path = std::filesystem::weakly_canonical(std::filesystem::absolute(state));
  return fmt::format("pairstream{:012x}",
                     pipeline::hash_text(path, pipeline::hash_text(host.data())) >> 16U);
}

std::string password_of(const MqttOptions& options) {
  const char* variable = std::getenv("PAIRSTREAM_MQTT_PASSWORD");
  if (options.password_file.empty()) return variable != nullptr ? variable : "";
  std::string password;
  if (!std::getline(std::ifstream(options.password_file), password)) {
    throw IoError("--mqtt-password-file: cannot read a line from " + options.password_file);
  }
  return password.substr(0, password.find('\r'));
}

}  // namespace

void MqttOptions::declare(Arguments& arguments) {
  arguments.section("MQTT");
  arguments.option("--mqtt", "HOST[:PORT]", broker, "Read from this broker").excludes("FILE");
  const auto option = [&](const char* name, const char* placeholder, auto& value, auto help) {
    arguments.option(name, placeholder, value, help).needs("--mqtt");
  };
  option("--topic", "PATTERN", topics, "Subscribe; a level in braces, as {key}, is a column");
  option("--publish", "TOPIC", publish, "Send events to TOPIC/events, and scores to TOPIC/scores");
  option("--mqtt-id", "NAME", client_id, "The session's name (default: from the host and --state)");
  option("--mqtt-user", "NAME", user, "Log in, with the password in PAIRSTREAM_MQTT_PASSWORD");
  option("--mqtt-password-file", "F", password_file, "Or with the first line of this file");
  arguments.needs("--mqtt-user");
  arguments
      .flag("--tls", tls, "Encrypt, and verify the broker; so do port 8883 and the three below")
      .needs("--mqtt");
  option("--tls-ca", "F", ca_file, "Trust these authorities in place of the system's");
  option("--tls-cert", "F", certificate, "The client's own certificate");
  option("--tls-key", "F", key_file, "And its private key");
  arguments.needs("--tls-cert").at("--tls-cert").needs("--tls-key");
  arguments.at("--mqtt").needs("--topic");
}

bool MqttOptions::has_column(std::string_view name) const {
  return !topics.empty() && std::ranges::all_of(topics, [&](const std::string& topic) {
    return TopicPattern(topic).has_column(name);
  });
}

class MqttSession::Lines final : public Source {
 public:
  Lines(MqttSession& session, PauseHandler on_pause)
      : session_(&session), on_pause_(std::move(on_pause)) {
    catch_stop_signals();
  }

  std::size_t read(std::span<char> buffer) override {
    std::string& arrived = session_->arrived_;
    for (auto patience = 0ms; arrived.empty(); patience = 100ms) {
      // Before any message is taken, so that a failure here cannot lose one.
      on_pause_({.waiting = patience > 0ms, .done = missing});
      if (stop_requested()) throw Interrupted();
      session_->exchange(std::max(patience, 2ms));
    }
    const std::size_t count = arrived.copy(buffer.data(), buffer.size());
    arrived.erase(0, count);
    return count;
  }

  bool ready(std::chrono::milliseconds patience) override {
    if (session_->arrived_.empty()) session_->exchange(patience);
    return !session_->arrived_.empty();
  }

 private:
  MqttSession* session_;
  PauseHandler on_pause_;
};

MqttSession::MqttSession(const MqttOptions& options, const std::string& state)
    : options_(options),
      patterns_(options.topics.begin(), options.topics.end()),
      client_(nullptr, mosquitto_destroy) {
  options_.tls |= !options.ca_file.empty() || !options.certificate.empty();
  std::tie(host_, port_) = broker_address(options.broker, options_.tls);
  options_.tls |= port_ == 8883;
  for (const char* level : {"/events", "/scores"}) {
    const std::string own = options.publish + level;
    for (const TopicPattern& pattern : patterns_) {
      bool loops = false;
      mosquitto_topic_matches_sub(pattern.filter().c_str(), own.c_str(), &loops);
      if (options.publish.empty() || (!loops && mosquitto_pub_topic_check(own.c_str()) == 0))
        continue;
      throw InvalidOptions(fmt::format(
          "--publish: {} has a wildcard, or would be read back by --topic", quote(own)));
    }
  }
  // Without an id or a state, no later run could collect messages, so none are kept.
  if (options.client_id.empty() && !state.empty()) options_.client_id = session_name(state);
  mosquitto_lib_init();
  client_.reset(mosquitto_new(or_null(options_.client_id), options_.client_id.empty(), this));
  if (!client_) throw InvalidOptions("--mqtt-id is not a name that MQTT allows");
  // This keeps the library from writing an acknowledgement as soon as it has read the message.
  mosquitto_threaded_set(client_.get(), true);
  mosquitto_int_option(client_.get(), MOSQ_OPT_TCP_NODELAY, 1);
  mosquitto_max_inflight_messages_set(client_.get(), 1000);
  secure();
  listen();
}

MqttSession::~MqttSession() = default;

void MqttSession::secure() {
  if (!options_.user.empty()) {
    mosquitto_username_pw_set(client_.get(), options_.user.c_str(), or_null(password_of(options_)));
  }
  if (!options_.tls) return;
  const bool own_authorities = !options_.ca_file.empty();
  mosquitto_int_option(client_.get(), MOSQ_OPT_TLS_USE_OS_CERTS, own_authorities ? 0 : 1);
  if (mosquitto_tls_set(client_.get(), or_null(options_.ca_file),
                        own_authorities ? nullptr : "/etc/ssl/certs", or_null(options_.certificate),
                        or_null(options_.key_file), nullptr) != MOSQ_ERR_SUCCESS) {
    throw IoError("cannot read the file of --tls-ca, --tls-cert or --tls-key");
  }
}

void MqttSession::listen() {
  mosquitto* client = client_.get();
  mosquitto_connect_callback_set(
      client, [](mosquitto*, void* self, int reason) { session_of(self).on_connect(reason); });
  mosquitto_message_callback_set(client, [](mosquitto*, void* self, const mosquitto_message* one) {
    session_of(self).on_message(*one);
  });
  mosquitto_subscribe_callback_set(client,
                                   [](mosquitto*, void* self, int, int, const int* granted) {
                                     session_of(self).on_subscribe(*granted);
                                   });
  mosquitto_log_callback_set(client, [](mosquitto*, void* self, int level, const char* text) {
    if (level == MOSQ_LOG_ERR) session_of(self).complaint_ += std::string(" ") + text;
  });
}

void MqttSession::on_connect(int reason) {
  if (reason != CONNACK_ACCEPTED) {
    if (reason != CONNACK_REFUSED_SERVER_UNAVAILABLE) refusal_ = mosquitto_connack_string(reason);
    return;
  }
  for (const TopicPattern& pattern : patterns_) {
    mosquitto_subscribe(client_.get(), nullptr, pattern.filter().c_str(), at_least_once);
  }
  unanswered_ = patterns_.size();
  ever_accepted_ = true;
  told_of_loss_ = false;
  retry_wait_ = 0ms;
}

void MqttSession::on_subscribe(int granted) {
  if (granted > at_least_once) refusal_ = "it does not allow this --topic";
  if (--unanswered_ > 0 || !refusal_.empty()) return;
  say(fmt::format("subscribed at {}:{}{}", host_, port_,
                  options_.client_id.empty() ? "" : " as " + options_.client_id));
}

void MqttSession::on_message(const mosquitto_message& message) {
  if (message.retain) {
    // The broker repeats these at each connection, however old they are.
    if (!std::exchange(told_of_retained_, true)) say("passing over the broker's retained messages");
    return;
  }
  const auto matches = [&](const TopicPattern& pattern) {
    bool found = pattern.filter().starts_with("$share/");
    if (!found) mosquitto_topic_matches_sub(pattern.filter().c_str(), message.topic, &found);
    return found;
  };
  const auto pattern = std::ranges::find_if(patterns_, matches);
  if (pattern == patterns_.end()) return;  // The session remembers a topic of an earlier run.
  std::string members = pattern->members(message.topic);
  if (stamped_) {
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    members += fmt::format("\"arrived\":{:.3f},", now.count());
  }
  const std::string_view payload(static_cast<const char*>(message.payload), message.payloadlen);
  arrived_ += message_line(members, payload, pattern->has_column("tag"));
}

void MqttSession::connect_if_due() {
  if (linked_ || Clock::now() < next_attempt_) return;
  complaint_.clear();
  const int result = mosquitto_connect(client_.get(), host_.c_str(), port_, keep_alive_seconds);
  linked_ = result == MOSQ_ERR_SUCCESS;
  if (!linked_) lose_connection(result);
}

void MqttSession::lose_connection(int cause) {
  const std::string why = mosquitto_strerror(cause) + complaint_;
  linked_ = false;
  const bool distrusted = cause == MOSQ_ERR_TLS || complaint_.find("verif") != std::string::npos;
  if (distrusted && !ever_accepted_) refusal_ = why;
  if (refusal_.empty() && !std::exchange(told_of_loss_, true)) {
    say(fmt::format("no connection to {}:{}, so trying again: {}", host_, port_, why));
  }
  retry_wait_ = std::clamp(2 * retry_wait_, 100ms, 10'000ms);
  next_attempt_ = Clock::now() + retry_wait_;
}

void MqttSession::exchange(std::chrono::milliseconds patience) {
  connect_if_due();
  mosquitto* client = client_.get();
  int result = linked_ ? mosquitto_loop_misc(client) : MOSQ_ERR_SUCCESS;
  if (linked_ && result == MOSQ_ERR_SUCCESS) result = mosquitto_loop_write(client, 1);
  pollfd link{linked_ ? mosquitto_socket(client) : -1, POLLIN, 0};
  if (mosquitto_want_write(client)) link.events |= POLLOUT;
  bool more = result == MOSQ_ERR_SUCCESS && poll(&link, 1, static_cast<int>(patience.count())) > 0;
  link.events = POLLIN;
  while (more && result == MOSQ_ERR_SUCCESS && arrived_.size() < most_arrived_bytes) {
    const std::size_t before = arrived_.size();
    result = mosquitto_loop_read(client, 1);
    more = arrived_.size() > before || poll(&link, 1, 0) > 0;
  }
  if (result != MOSQ_ERR_SUCCESS) lose_connection(result);
  if (!refusal_.empty() && arrived_.empty()) {
    throw UnreadableInput(fmt::format("cannot use the broker {}:{}: {}", host_, port_, refusal_));
  }
}

std::unique_ptr<Source> MqttSession::lines(PauseHandler on_pause, bool stamped) {
  stamped_ = stamped;
  return std::make_unique<Lines>(*this, std::move(on_pause));
}

void MqttSession::publish(std::string_view level, std::string_view payload) {
  mosquitto_publish(client_.get(), nullptr, fmt::format("{}/{}", options_.publish, level).c_str(),
                    static_cast<int>(payload.size()), payload.data(), at_least_once, false);
}

void MqttSession::close() {
  if (!linked_ || !arrived_.empty()) return;
  mosquitto_loop_write(client_.get(), 1);
  // Reading would queue acknowledgements of messages that nothing has kept, so this only writes.
  pollfd link{mosquitto_socket(client_.get()), POLLOUT, 0};
  const auto deadline = Clock::now() + 2s;
  mosquitto_disconnect(client_.get());
  while (mosquitto_loop_write(client_.get(), 1) == MOSQ_ERR_SUCCESS &&
         mosquitto_want_write(client_.get()) && Clock::now() < deadline) {
    poll(&link, 1, 100);
  }
}

}  // namespace pairstream::cli
