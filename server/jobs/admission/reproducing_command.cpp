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
  const auto assign = [&](const char* flag, const std::string& name, const auto& value) {
    add(flag + Assignment{.name = name, .value = fmt::to_string(value)}.text());
  };
  for (const auto& [name, shape] : request.shapes) {
    assign("--shape=", name, fmt::join(shape, ","));
  }
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) assign("--input=", name, source.blob->text());
    if (source.constant) assign("--input=", name, *source.constant);
    if (source.range) assign("--input=", name, fmt::join(*source.range, ".."));
    if (source.text) assign("--text=", name, *source.text);
  }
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
