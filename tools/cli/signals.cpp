#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace pairstream::cli {
namespace {

std::atomic<bool> stop_flag = false;

}  // namespace

void ignore_write_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

void catch_stop_signals() {
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_flag = true; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool stop_requested() { return stop_flag; }

}  // namespace pairstream::cli
