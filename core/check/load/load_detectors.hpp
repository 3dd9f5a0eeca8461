#pragma once

#include "core/check/rules/detector.hpp"
#include "core/check/rules/finding_list.hpp"

namespace aneprof {

// These check each op against the table that is generated from coremltools.
Detectors definition_detectors();
// These find arguments that the table allows, and Core ML does not.
Detectors argument_detectors();
Detectors runtime_detectors();
// These check the description of the inputs, the outputs and the states.
Detectors interface_detectors();

// The table ends at this opset. A later one may have ops and types that it lacks.
constexpr int newest_defined_opset = 18;

// Adds the faults of names and of shapes. It may resolve the graph for other shapes, and then restores it.
void check_structure(const Subject& subject, FindingList& findings);
void check_pipeline(const CoreMlModel& model, FindingList& findings);

}  // namespace aneprof
