#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/check/load/load_detectors.hpp"

namespace aneprof {
namespace {

void add_name_faults(std::string_view code, const std::vector<Dataflow::NameFault>& faults,
                     FindingList& findings) {
  for (const auto& [name, node] : faults) {
    findings.add(code, node != nullptr ? node->operation : nullptr, fmt::format("{:?}", name));
  }
}

void add_certain_faults(const std::vector<ShapeFault>& faults, FindingList& findings) {
  for (const ShapeFault& fault : faults) {
    findings.add(fault.is_misdeclared ? "declared_shape_wrong" : "shapes_do_not_fit", fault.node->operation,
                 fault.what);
  }
}

// A branch may be meant for other shapes. An op's declared sizes may also be those of the trace, and not
// binding.
const ShapeFault* first_misfit(const std::vector<ShapeFault>& faults) {
  const auto found = std::ranges::find_if(
      faults, [](const ShapeFault& fault) { return !fault.is_misdeclared && fault.node->parent == nullptr; });
  return found == faults.end() ? nullptr : &*found;
}

// Returns the first few of the enumerated shapes. For ranges it returns their upper bounds, and twice the
// defaults.
std::vector<InputShapes> other_shapes_of(const Subject& subject) {
  constexpr std::size_t most_tried = 4;
  std::vector<InputShapes> tries;
  const auto set = [&](std::size_t index, const std::string& name, Shape shape) {
    if (tries.size() <= index) tries.resize(index + 1, subject.stage.shapes);
    tries[index][name] = std::move(shape);
  };
  for (const Feature& input : subject.inputs()) {
    for (std::size_t index = 0;
         has_several_shapes(input) && index < std::min(input.enumerated_shapes->size(), most_tried);
         ++index) {
      set(index, input.name, (*input.enumerated_shapes)[index]);
    }
    if (!has_range(input) || !input.shape || input.shape->size() != input.shape_range->size()) continue;
    Shape doubled = *input.shape;
    Shape largest = doubled;
    for (std::size_t axis = 0; axis < doubled.size(); ++axis) {
      const std::int64_t twice = 2 * std::clamp<std::int64_t>(doubled[axis], 1, INT32_MAX);
      largest[axis] = (*input.shape_range)[axis].max.value_or(2 * twice);
      doubled[axis] = std::min(twice, largest[axis]);
    }
    set(0, input.name, largest);
    set(1, input.name, doubled);
  }
  std::erase(tries, subject.stage.shapes);
  return tries;
}

std::string misfit_text(const ShapeFault& fault, const InputShapes& shapes) {
  std::vector<std::string> inputs;
  for (const auto& [name, shape] : shapes) {
    inputs.push_back(fmt::format("{}={}", name, fmt::join(shape, "x")));
  }
  return fmt::format("{}, with {}", fault.what, fmt::join(inputs, " "));
}

// Shipped models often fail at their default or smallest shape, and others need a multiple of some size. So a
// range is at fault only if no other shape that was tried fits.
void check_flexible_shapes(const Subject& subject, FindingList& findings) {
  const StageFlow& stage = subject.stage;
  if (subject.has_given_shapes) {
    if (const ShapeFault* fault = first_misfit(stage.shape_faults))
      findings.add("shapes_do_not_fit", fault->node->operation, misfit_text(*fault, stage.shapes));
    return;
  }
  std::optional<std::pair<const Operation*, std::string>> first;
  for (const InputShapes& shapes : other_shapes_of(subject)) {
    const std::vector<ShapeFault> faults = resolve_shapes(stage.graph, shapes);
    const ShapeFault* fault = first_misfit(faults);
    if (fault == nullptr && std::ranges::any_of(subject.inputs(), has_range)) return;
    if (fault != nullptr && !first) first.emplace(fault->node->operation, misfit_text(*fault, shapes));
  }
  if (first) findings.add("shape_fixed_under_flexible_input", first->first, first->second);
}

}  // namespace

void check_structure(const Subject& subject, FindingList& findings) {
  add_name_faults("name_undefined", subject.graph().undefined_names(), findings);
  add_name_faults("name_defined_twice", subject.graph().repeated_names(), findings);
  const StageFlow& stage = subject.stage;
  if (std::ranges::none_of(subject.graph().inputs(), &Flow::is_flexible)) {
    add_certain_faults(stage.shape_faults, findings);
    return;
  }
  const std::vector<ShapeFault> whatever_the_inputs = resolve_shapes(stage.graph, {});
  add_certain_faults(whatever_the_inputs, findings);
  if (whatever_the_inputs.empty()) check_flexible_shapes(subject, findings);
  resolve_shapes(stage.graph, stage.shapes);
}

}  // namespace aneprof
