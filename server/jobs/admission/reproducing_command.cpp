#include "server/jobs/admission/reproducing_command.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/text/assignment.hpp"
#include "core/text/shell_word.hpp"

namespace aneprof {
namespace {

class CommandLine {
 public:
  void add(const std::string& word) { text_ += ' ' + shell_word(word); }
  void add_if(bool wanted, const std::string& flag) {
    if (wanted) add(flag);
  }

  // With an equals sign, so that no value can be taken for a flag.
  template <class Value>
  void set(std::string_view flag, const std::optional<Value>& value) {
    if (value) add(fmt::format("{}={}", flag, text_of(*value)));
  }

  const std::string& text() const { return text_; }

 private:
  template <class Value>
  static std::string text_of(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      return name_of(value);
    } else {
      return fmt::to_string(value);
    }
  }

  template <class Enum>
  static std::string text_of(const std::vector<Enum>& values) {
    return values.empty() ? "none"
                          : fmt::to_string(fmt::join(std::views::transform(values, name_of<Enum>), ","));
  }

  std::string text_ = "aneprof";
};

void add_inputs(CommandLine& line, const JobRequest& request) {
  const auto assign = [&](const char* flag, const std::string& name, const auto& value) {
    line.add(flag + Assignment{.name = name, .value = fmt::to_string(value)}.text());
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
  if (request.seed != 0) line.set("--seed", request.seed);
}

void add_engine_flags(CommandLine& line, const std::string& prefix, const EngineOptions& options) {
  for (const auto& [name, values] : texts_of(options)) {
    const std::string flag = prefix + boost::algorithm::replace_all_copy(name, "_", "-");
    for (const std::string& value : values) {
      line.add(fmt::format("{}={}", flag, value));
    }
  }
}

void add_timing(CommandLine& line, const JobRequest& request, const JobResult& result) {
  if (!result.measurements.empty()) line.add("--engine=" + result.measurements.front().engine);
  line.set("--iterations", request.iterations);
  if (!request.iterations) line.set("--budget-s", request.budget_s);
  line.set("--warmup-iterations", request.warmup_iterations);
  line.set("--warmup-s", request.warmup_s);
  add_engine_flags(line, "--", request.engine_options);
  add_inputs(line, request);
}

void add_profiling(CommandLine& line, const JobRequest& request) {
  line.set("--launches", request.launches);
  line.add_if(request.cold == false, "--no-cold");
  line.add_if(request.detailed, "--detailed");
  line.add_if(request.accuracy, "--accuracy");
  line.set("--min-snr", request.min_snr_db);
}

void add_comparing(CommandLine& line, const JobRequest& request) {
  line.set("--pairs", request.pairs);
  line.add_if(request.interleave == false, "--no-interleave");
  line.set("--gate", request.gates);
  if (request.family_size != 1) line.set("--family-size", request.family_size);
  for (const auto& [metric, floor] : request.floors.value_or(std::map<std::string, Floor>())) {
    line.set(fmt::format("--floor={}.percent", metric), floor.percent);
    line.set(fmt::format("--floor={}.absolute", metric), floor.absolute);
  }
  line.add_if(request.accuracy, "--accuracy");
  line.set("--base-name", request.base.value().name);
  line.set("--base-engine", request.base.value().engine);
  add_engine_flags(line, "--base-", request.base.value().engine_options.value_or(EngineOptions()));
  line.set("--base-units", request.base.value().compute_units);
}

}  // namespace

std::string reproducing_command(const JobRequest& request, const ModelIdentity& model,
                                const JobResult& result) {
  CommandLine line;
  line.add(name_of(request.kind));
  if (request.kind == JobKind::doctor) return line.text();
  if (request.base) line.add(request.base->id.value().text());
  line.add(model.id.text());
  line.add("--name=" + model.name);
  line.set("--compute-units", request.compute_units);
  line.set("--function", request.function);
  if (request.kind == JobKind::fallback) {
    if (result.fallback && result.fallback->source == FallbackSource::predicted) {
      line.add("--predict");
      line.set("--chip", result.fallback->chip);
    }
    return line.text();
  }
  line.set("--project", request.context.project);
  line.add("--benchmark=" + benchmark_of(request.context, model.name));
  add_timing(line, request, result);
  if (request.kind == JobKind::compare) {
    add_comparing(line, request);
  } else {
    add_profiling(line, request);
  }
  return line.text();
}

}  // namespace aneprof
