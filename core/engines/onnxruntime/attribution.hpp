#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/documents/result.hpp"
#include "core/engines/onnxruntime/profiler_trace.hpp"

namespace aneprof {

namespace onnx_format {
class Graph;
class Node;
}  // namespace onnx_format

const std::string& first_output(const onnx_format::Node& node);

// Says which of the model's own ops each node of the optimised graph works for. The optimiser fuses, folds,
// renames and inserts nodes, and the profiler knows only the outcome.
class Attribution {
 public:
  using OperationOfValue = std::string (*)(const std::string&);

  // Gives the optimised nodes names of their own, which the profiler then uses. With no `operation_of`, each
  // source node is an op, named after its first output.
  Attribution(onnx_format::Graph& source, onnx_format::Graph& optimised, OperationOfValue operation_of);

  // An op with no node of its own, or in a branch not taken, keeps a null time.
  void assign_times(const NodeTimes& runs, std::vector<OperationResult>& operations) const;

 private:
  struct Owner {
    std::string operation;
    // The op of the If or Loop around the node, whose profiled time includes the node's.
    std::string enclosing_operation;
  };

  std::map<std::string, Owner> owners_;
};

}  // namespace aneprof
