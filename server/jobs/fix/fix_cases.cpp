#include "server/jobs/fix/fix_cases.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/diff/upper_bound.hpp"
#include "server/models/fallback_analyser.hpp"

namespace aneprof {
namespace {

bool has_the_given_inputs(const Signature& signature, const JobRequest& request) {
  return std::ranges::all_of(tensor_files_of(request),
                             [&](const auto& file) {
                               return std::ranges::count(signature.inputs, file.first, &Feature::name) > 0;
                             }) &&
         std::ranges::all_of(request.inputs, [&](const auto& input) {
           return std::ranges::count(signature.inputs, input.first, &Feature::name) > 0;
         });
}

// A function such as main_1x128 is named for the first shape that differs from the first set's.
std::string name_for(const std::string& function, const Shapes& shapes, const Shapes& first) {
  const auto differing = std::ranges::find_if(shapes, [&](const auto& shape) {
    return !first.contains(shape.first) || first.at(shape.first) != shape.second;
  });
  if (differing == shapes.end())
    throw Error(ErrorCode::invalid_request, "A set of shapes is given twice. Keep one.");
  return fmt::format("{}_{}", function, fmt::join(differing->second, "x"));
}

void add_cases_for_shapes(std::vector<FixCase>& cases, const ModelDescription& model,
                          const Omittable<std::string>& function, const JobRequest& request) {
  const std::string name = function.value_or(model.default_function.value_or("main"));
  cases.push_back({.function = function, .fixed_name = name, .shapes = request.shapes});
  std::vector<std::string> taken = other_functions_of(model, function);
  for (const Shapes& shapes : request.more_shapes.value_or(std::vector<Shapes>())) {
    if (std::ranges::count(cases, shapes, &FixCase::shapes) > 0 && cases.front().function == function)
      throw Error(ErrorCode::invalid_request, "A set of shapes is given twice. Keep one.");
    std::string own = name_for(name, shapes, request.shapes);
    // A model that was fixed before has a function for these shapes already, which gets a case of its own.
    const auto is_it = [&](const Signature& one) { return one.name == own; };
    if (std::ranges::any_of(model.functions.value_or(std::vector<Signature>()), is_it)) continue;
    while (std::ranges::count(taken, own) > 0) {
      own += '_';
    }
    cases.push_back({.function = function,
                     .fixed_name = taken.emplace_back(own),
                     .shapes = shapes,
                     .takes_given_inputs = false});
  }
}

}  // namespace

std::vector<FixCase> fix_cases_of(const ModelDescription& model, const JobRequest& request) {
  require_function(model, request.function);
  std::vector<Omittable<std::string>> chosen = functions_covered(model, request);
  const auto lacks_them = [&](const auto& name) {
    return !has_the_given_inputs(signature_of(model, name), request);
  };
  // If no function has them, the check of the first one's inputs says what is wrong.
  if (!std::ranges::all_of(chosen, lacks_them)) std::erase_if(chosen, lacks_them);
  std::vector<FixCase> cases;
  for (const Omittable<std::string>& function : chosen) {
    if (request.shapes.empty()) {
      cases.push_back({.function = function});
    } else {
      add_cases_for_shapes(cases, model, function, request);
    }
  }
  for (const Omittable<std::string>& function : functions_covered(model, {})) {
    const bool is_chosen = !function || std::ranges::count(chosen, function) > 0;
    if (!is_chosen) cases.push_back({.function = function, .takes_given_inputs = false});
    // A range whose default is one token would prove little.
    const Shapes upper = upper_bound_shapes(model, {.function = function, .upper_bound = true});
    if (!upper.empty() && (!is_chosen || request.shapes.empty()))
      cases.push_back({.function = function, .shapes = upper, .takes_given_inputs = false});
  }
  return cases;
}

JobRequest request_of_case(JobRequest request, const FixCase& one) {
  request.function = one.function;
  request.shapes = one.shapes;
  if (!one.takes_given_inputs) {
    request.inputs.clear();
    request.dataset.reset();
  }
  return request;
}

}  // namespace aneprof
