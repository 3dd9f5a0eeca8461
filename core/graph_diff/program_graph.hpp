#pragma once

#include <optional>

#include "core/graph_diff/op_graph.hpp"
#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Returns nullopt if a stage has ops but no ML Program. The model must outlive the graph.
std::optional<OpGraph> graph_of_program(const CoreMlModel& model);

}  // namespace aneprof
