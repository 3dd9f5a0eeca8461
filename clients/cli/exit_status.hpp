#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <stdexcept>

namespace aneprof {

// Scripts rely on these numbers.
enum class ExitStatus : std::uint8_t {
  fine = 0,
  job_failed = 1,
  bad_input = 2,
  gate_failed = 3,
  no_daemon = 4,
  // As a shell reports SIGINT.
  interrupted = 130,
};

// A failed gate is a clean answer, so anything that kept a model from being checked comes before it.
inline ExitStatus worse_of(ExitStatus one, ExitStatus other) {
  const auto [lower, higher] = std::minmax(one, other);
  return higher == ExitStatus::gate_failed && lower != ExitStatus::fine ? lower : higher;
}

class NoDaemon : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Trying again would not help.
class UntrustedDaemon : public NoDaemon {
 public:
  using NoDaemon::NoDaemon;
};

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("Interrupted.") {}
};

// Prints the message to stderr.
ExitStatus report_fault(const std::exception& exception);

}  // namespace aneprof
