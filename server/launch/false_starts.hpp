#pragma once

#include <atomic>
#include <cstdint>

namespace aneprof {

// Counts the launches in which the worker never got going, as when an upgrade has removed its files.
struct FalseStarts {
  // The system could not run the program, which is never the job's fault.
  std::atomic<std::uint64_t> refused = 0;
  // The worker died before its first message, which a missing library causes, but a bad model can too.
  std::atomic<std::uint64_t> silent = 0;
};

}  // namespace aneprof
