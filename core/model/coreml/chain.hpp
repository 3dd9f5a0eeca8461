#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/coreml/coreml_model.hpp"

// A .chain file lists MIL programs, one a line, that run in that order.
namespace aneprof {

// A process can compile about 119 programs for the Neural Engine, and a launch compiles each at most once.
constexpr std::size_t max_chain_length = 64;

// Where an input of a program comes from.
struct ChainLink {
  // Without one, `name` is an input of the chain. With one, it is an output of that earlier program.
  std::optional<std::size_t> program;
  std::string name;
};

// For each program, by input. Throws Error(invalid_model) where an output does not fit its input.
std::vector<std::map<std::string, ChainLink>> link_programs(const std::vector<Signature>& programs);

// The programs are its stages. It has none, and a problem, while any is missing.
CoreMlModel read_chain(const std::filesystem::path& file);

}  // namespace aneprof
