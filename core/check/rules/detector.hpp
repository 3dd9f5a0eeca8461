#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/chip.hpp"
#include "core/model/dataflow/model_flow.hpp"

namespace aneprof {

// A subject is one ML Program, with what it is being checked for.
struct Subject {
  const StageFlow& stage;
  ModelFormat format = ModelFormat::mlpackage;
  int system_ios_version = newest_ios_version;
  // This is true if the user chose the shapes, so that no other shape matters.
  bool has_given_shapes = false;

  int ios_version() const { return stage.function.ios_version; }
  int specification_version() const { return stage.model.description.specification_version.value_or(0); }
  const Dataflow& graph() const { return stage.graph; }
  const std::vector<Feature>& inputs() const { return stage.signature.inputs; }
};

// A detector answers with a bool, or with the words for its rule's {found}. No words mean no fault.
struct Found {
  Found(std::same_as<bool> auto holds) : is_fault(holds) {}
  Found(std::string what) : is_fault(!what.empty()), words(std::move(what)) {}

  bool is_fault = false;
  std::string words;
};

struct OpDetector {
  std::string_view code;
  // An empty list stands for every type of op.
  std::vector<std::string_view> types;
  Found (*detect)(const Node&, const Subject&);
};

struct ProgramDetector {
  std::string_view code;
  Found (*detect)(const Subject&);
};

struct Detectors {
  std::vector<OpDetector> of_ops;
  std::vector<ProgramDetector> of_programs;
};

// These questions are shared by detectors of several kinds.
bool has_range(const Feature& feature);
bool has_several_shapes(const Feature& feature);
// Returns the quoted name of the first feature that passes the test, or an empty string.
std::string first_feature(const std::vector<Feature>& features,
                          const std::function<bool(const Feature&)>& test);
// Returns whether the op is a convolution or a product, which is where a model does its work.
bool is_heavy(const Node& node);
bool is_heavy_in_half(const Node& node);
// Returns the operand of a binary op that is a constant, or the one that is not.
const Flow& constant_operand(const Node& node);
const Flow& variable_operand(const Node& node);

}  // namespace aneprof
