#include "core/model/graph/graph.hpp"

#include <algorithm>
#include <charconv>

namespace aneprof {

ValueType list_of(ValueType element) {
  if (element.shape) element.shape->insert(element.shape->begin(), unknown_size);
  return element;
}

const Constant* Operation::attribute(const std::string& key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? nullptr : &found->second;
}

int ios_version_of(std::string_view opset) {
  std::uint8_t number = 0;
  opset.remove_prefix(std::min(opset.find_first_of("0123456789"), opset.size()));
  std::from_chars(opset.data(), opset.data() + opset.size(), number);
  // Core ML 5 came with iOS 15, and iOS 26 came after 18.
  const int version = number < 15 ? number + 10 : number;
  return version > 18 && version < 26 ? version + 7 : version;
}

void for_each_constant(const Operation& operation, const std::function<void(const Constant&)>& visit) {
  for (const auto& [name, constant] : operation.attributes) {
    visit(constant);
  }
  for (const auto& [parameter, arguments] : operation.inputs) {
    for (const Argument& argument : arguments) {
      if (const auto* constant = std::get_if<Constant>(&argument)) visit(*constant);
    }
  }
}

void for_each_operation(const Block& block, const std::function<void(const Operation&)>& visit) {
  for (const Operation& operation : block.operations) {
    visit(operation);
    for (const Block& nested : operation.blocks) {
      for_each_operation(nested, visit);
    }
  }
}

}  // namespace aneprof
