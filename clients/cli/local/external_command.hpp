#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace aneprof {

struct CommandResult {
  bool succeeded = false;
  std::string output;
};

enum class Captured : std::uint8_t { both_streams, standard_output };

CommandResult run_command(const std::vector<std::string>& words, Captured captured = Captured::both_streams);

}  // namespace aneprof
