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

// Says where an input of a program comes from.
struct ChainLink {
  // If `program` is set, `name` is an output of that earlier program. Otherwise it is an input of the chain.
  std::optional<std::size_t> program;
  std::string name;
};

// Returns each program's links, keyed by input name. Throws Error(invalid_model) if an output does not fit
// the input that it feeds.
std::vector<std::map<std::string, ChainLink>> link_programs(const std::vector<Signature>& programs);

// Returns a model with a stage for each program. If a program is missing, it has a problem and no stages.
CoreMlModel read_chain(const std::filesystem::path& file);

}  // namespace aneprof
