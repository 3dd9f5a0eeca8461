#pragma once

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

class NoDaemon : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("Interrupted.") {}
};

// Prints the message to stderr.
ExitStatus report_fault(const std::exception& exception);

}  // namespace aneprof
