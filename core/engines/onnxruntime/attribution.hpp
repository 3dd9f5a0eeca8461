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

// Maps each node of the optimised graph back to one of the model's own ops. The optimiser fuses, folds,
// renames and inserts nodes, and the profiler sees only the optimised graph.
class Attribution {
 public:
  using OperationOfValue = std::string (*)(const std::string&);

  // Gives the optimised nodes unique names, which the profiler then reports. If `operation_of` is null, each
  // source node is an op, named after its first output.
  Attribution(onnx_format::Graph& source, onnx_format::Graph& optimised, OperationOfValue operation_of);

  // An op with no node of its own, or in a branch not taken, keeps a null time.
  void assign_times(const NodeTimes& runs, std::vector<OperationResult>& operations) const;

 private:
  struct Owner {
    std::string operation;
    // This is the op of the enclosing If or Loop, whose profiled time includes this node's time.
    std::string enclosing_operation;
  };

  std::map<std::string, Owner> owners_;
};

}  // namespace aneprof
