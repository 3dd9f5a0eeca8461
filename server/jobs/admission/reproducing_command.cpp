#include "server/jobs/admission/reproducing_command.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "core/schema/field_notes.hpp"
#include "core/text/assignment.hpp"

namespace aneprof {

void ReproducingCommand::add_request(JobRequest request, const ModelIdentity& model) {
  add(model.id.text());
  add("--name=" + model.name);
  set("--compute-units", request.compute_units);
  // These redundant values would only make the command longer.
  if (request.iterations) request.budget_s.reset();
  if (request.seed == 0) request.seed.reset();
  if (request.family_size == 1) request.family_size.reset();
  for (const FieldNote& note : request_field_notes()) {
    if (!note.is_offered_by("cli", kind_) || !note.is_offered_by("reproduce", kind_)) continue;
    visit_plain_field(request, note, [&]<class Field>(const Field& field) {
      if constexpr (std::is_same_v<Field, bool> || std::is_same_v<Field, Omittable<bool>>) {
        if (field == !note.is_negated()) add(note.long_flag());
      } else {
        set(note.long_flag(), field);
      }
    });
  }
}

void ReproducingCommand::add_timing(const JobRequest& request, const ModelIdentity& model,
                                    const JobResult& result) {
  set("--project", request.context.project);
  add("--benchmark=" + benchmark_of(request.context, model.name));
  if (!result.measurements.empty()) add("--engine=" + result.measurements.front().engine);
  add_engine_options("--", request.engine_options);
  add_inputs("--", request.shapes, request.inputs);
  if (request.upper_bound == false) add("--upper-bound=false");
  if (const auto& reference = request.reference) {
    add("--reference=" + (reference->id ? reference->id->text() : "self"));
  }
  // The samples may be thousands of files, so the command takes them from the job itself.
  if (request.dataset) add("--dataset=" + job_);
}

void ReproducingCommand::add_inputs(const std::string& prefix, const std::map<std::string, Shape>& shapes,
                                    const std::map<std::string, InputSource>& inputs) {
  for (const auto& [name, shape] : shapes) {
    assign(prefix + "shape=", name, fmt::to_string(fmt::join(shape, ",")));
  }
  for (const auto& [name, source] : inputs) {
    if (source.blob) assign(prefix + "input=", name, source.blob->text());
    if (source.constant) assign(prefix + "input=", name, fmt::to_string(*source.constant));
    if (source.range) assign(prefix + "input=", name, fmt::to_string(fmt::join(*source.range, "..")));
    if (source.text) assign(prefix + "text=", name, *source.text);
  }
}

void ReproducingCommand::assign(const std::string& flag, const std::string& name, const std::string& value) {
  add(flag + Assignment{.name = name, .value = value}.text());
}

void ReproducingCommand::add_engine_options(const std::string& prefix, const EngineOptions& options) {
  for (const auto& [name, values] : texts_of(options)) {
    const std::string flag = prefix + boost::algorithm::replace_all_copy(name, "_", "-");
    for (const std::string& value : values) {
      add(fmt::format("{}={}", flag, value));
    }
  }
}

}  // namespace aneprof
