#include "core/model/dataflow/op_origins.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/documents/model_format.hpp"
#include "core/json/json_reading.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

struct RecordedScopes {
  std::map<std::string, std::string> modules;
};

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char one) { return std::isdigit(one) != 0; });
}

// The converter turns the dots of "layers.0.attn.weight" into underscores. Only those around a number can be
// told from a module's own underscores.
std::string module_in(std::string_view weight_name) {
  std::vector<std::string> words;
  boost::algorithm::split(words, weight_name, [](char one) { return one == '_'; });
  const auto parameter =
      std::ranges::find_if(words, [](const std::string& word) { return word == "weight" || word == "bias"; });
  // A constant that the converter made itself ends in a number, as in "linear_0_bias_0".
  if (parameter == words.end() || (parameter + 1 != words.end() && is_number(parameter[1]))) return "";
  std::string module;
  // torch.export starts each parameter's name with "p_".
  for (auto word = words.begin() + (words.front() == "p" ? 1 : 0); word < parameter; ++word) {
    if (!module.empty()) module += is_number(*word) || is_number(word[-1]) ? '.' : '_';
    module += *word;
  }
  return module;
}

std::string module_of_weights(const Node& node) {
  // The converter lets layers share a bias of equal values, so the bias is the last resort.
  for (const bool takes_bias : {false, true}) {
    for (const auto& [parameter, input] : node.inputs) {
      if (!input->is_constant || is_among(parameter, {"bias", "beta"}) != takes_bias) continue;
      if (std::string module = module_in(input->name); !module.empty()) return module;
    }
  }
  return "";
}

std::string common_module(std::string_view one, std::string_view other) {
  const auto is_whole = [](std::string_view name, std::size_t length) {
    return length == name.size() || name[length] == '.' || name[length] == '_';
  };
  auto length = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  while (length > 0 && !(is_whole(one, length) && is_whole(other, length))) {
    --length;
  }
  return std::string(one.substr(0, length));
}

// An op without weights is taken to be in the module that holds the ops before it and after it.
void fill_gaps(const std::vector<OpOrigin*>& origins) {
  const auto is_known = [](const OpOrigin* origin) { return !origin->module.empty(); };
  for (auto before = std::ranges::find_if(origins, is_known); before != origins.end();) {
    const auto after = std::find_if(before + 1, origins.end(), is_known);
    if (after == origins.end()) return;
    const std::string module = common_module((*before)->module, (*after)->module);
    std::for_each(before + 1, after, [&](OpOrigin* origin) { origin->module = module; });
    before = after;
  }
}

// The converter makes a gather's indices positive with select(indices >= 0, indices, indices + size).
bool guards_indices(const Node& node) {
  const Node& test = node.in("cond").made_by();
  return node.type() == "select" && test.type() == "greater_equal" && test.in("y").number() == 0 &&
         node.in("b").made_by().type() == "add" && &node.in("b").made_by().in("x") == &node.in("a");
}

bool is_added_by_converter(const Node& node) {
  const std::string_view name = node.out().name;
  if (name.ends_with("__scaled__") || name.ends_with("__biased__") || guards_indices(node)) return true;
  if (node.is({"add", "greater_equal"}))
    return node.out().uses.size() == 1 && node.out().uses.front().parameter != "a" &&
           guards_indices(*node.out().uses.front().node);
  if (node.type() != "cast") return false;
  const std::string type = node.in("dtype").text();
  const std::string_view source = node.in("x").name;
  return name.find("_to_" + type) != std::string_view::npos || source.ends_with("_to_int16") ||
         source.find("_cast_") != std::string_view::npos;
}

}  // namespace

OpOrigins find_op_origins(const ModelFlow& stages, const std::filesystem::path& model_path) {
  std::optional<RecordedScopes> scopes;
  if (const std::filesystem::path file = model_path / scopes_file_name; std::filesystem::exists(file))
    json_mapping::read(json_mapping::Read::parse(read_file(file)), scopes.emplace());
  OpOrigins origins;
  for (const StageFlow& stage : stages) {
    std::vector<OpOrigin*> in_order;
    for (const Node& node : stage.graph.nodes()) {
      if (node.operation->is_constant()) continue;
      OpOrigin& origin = origins[node.operation];
      origin.is_added_by_converter = is_added_by_converter(node);
      if (!scopes) {
        origin.module = module_of_weights(node);
        in_order.push_back(&origin);
      } else if (const auto known = scopes->modules.find(node.operation->name());
                 known != scopes->modules.end()) {
        origin.module = known->second;
      }
    }
    fill_gaps(in_order);
  }
  return origins;
}

}  // namespace aneprof
