#include "core/model/graph.hpp"

namespace aneprof {

void for_each_operation(const Block& block, const std::function<void(const Operation&)>& visit) {
  for (const Operation& operation : block.operations) {
    visit(operation);
    for (const Block& nested : operation.blocks) {
      for_each_operation(nested, visit);
    }
  }
}

}  // namespace aneprof
