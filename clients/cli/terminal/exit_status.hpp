#pragma once

#include <boost/describe/enum.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <stdexcept>

#include "core/documents/gate.hpp"

namespace aneprof {

// Scripts rely on these numbers.
enum class ExitStatus : std::uint8_t {
  fine = 0,
  job_failed = 1,
  bad_input = 2,
  gate_failed = 3,
  no_daemon = 4,
  gate_unchecked = 5,
  // A shell reports 130 for a process that SIGINT killed.
  interrupted = 130,
};
BOOST_DESCRIBE_ENUM(ExitStatus, fine, job_failed, bad_input, gate_failed, no_daemon, gate_unchecked,
                    interrupted)

// A gate's status is a valid answer, so any fault that kept a job from running ranks as worse.
inline ExitStatus worse_of(ExitStatus one, ExitStatus other) {
  using enum ExitStatus;
  constexpr std::array mildest_first = {fine,      gate_unchecked, gate_failed, job_failed,
                                        bad_input, no_daemon,      interrupted};
  return std::ranges::find(mildest_first, one) > std::ranges::find(mildest_first, other) ? one : other;
}

inline ExitStatus status_of_gates(const std::vector<Gate>& gates) {
  const GateStatus worst = worst_status(gates);
  if (worst == GateStatus::passed) return ExitStatus::fine;
  return worst == GateStatus::failed ? ExitStatus::gate_failed : ExitStatus::gate_unchecked;
}

class NoDaemon : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The daemon's certificate could not be verified, so a retry would not help.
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
