#include "tests/unit/jobs/test_lab.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "core/json/json_text.hpp"
#include "server/api/rules/request_rules.hpp"
#include "server/queue/batch_admission.hpp"
#include "server/store/jobs/attempts.hpp"

namespace aneprof {
namespace {

Machine test_machine(bool has_core_ml) {
  const EngineInfo core_ml{.name = "coreml",
                           .available = has_core_ml,
                           .reason = "This is no Mac.",
                           .test_double = true,
                           .formats = {ModelFormat::mlmodel},
                           .options = std::vector<std::string>{"reshape_frequency"},
                           .devices = {Device::cpu, Device::ane},
                           .compute_units = {ComputeUnits::cpu_only, ComputeUnits::cpu_and_neural_engine}};
  const EngineInfo onnx_runtime{.name = "onnxruntime",
                                .available = true,
                                .formats = {ModelFormat::onnx, ModelFormat::mlmodel},
                                .options = std::vector<std::string>{"threads"},
                                .devices = {Device::cpu},
                                .compute_units = {ComputeUnits::cpu_only}};
  return {.name = "mini", .chip = has_core_ml ? "Apple M4" : "x86", .engines = {core_ml, onnx_runtime}};
}

}  // namespace

TestLab::TestLab(bool has_core_ml)
    : lab(test_machine(has_core_ml), database, true),
      engines({.compiled_models = directory.compiled(),
               .coreml_folders = has_core_ml
                                     ? std::optional(CoreMlFolders{.cache = folder.path() / "cache",
                                                                   .temporary = folder.path() / "temporary"})
                                     : std::nullopt}),
      admission{.limits = limits,
                .defaults = defaults,
                .lab = lab,
                .engines = engines,
                .models = resolver,
                .bases = bases,
                .owners = owners,
                .fallbacks = fallbacks},
      executor({.launcher = launcher,
                .engines = engines,
                .abandoned_loads = abandoned_loads,
                .is_on_a_mac = has_core_ml},
               inspector, workspace, fallbacks, differ, neighbours, lab) {
  lab.machines().join({.machine = fleet_machine_of(lab.own_machine(), {"quiet"}), .session = "1"}, {});
}

ModelReference TestLab::model(const std::string& text, const std::string& file_name) const {
  const std::filesystem::path path = folder.path() / file_name;
  std::filesystem::create_directories(path.parent_path());
  write_file(path, text);
  return {.path = path.string()};
}

JobRequest TestLab::request(const ModelReference& model, std::string_view fields) {
  static const RequestRules rules(Limits().max_json_depth);
  const std::string body =
      fmt::format(R"({{"model": {{"path": "/"}}{}{})", fields == "{}" ? "" : ",", fields.substr(1));
  auto request = from_json_text<JobRequest>(rules.check_body(body, "job-request.json"));
  request.model = model;
  return request;
}

JobRequest TestLab::comparison(const std::string& base, const std::string& candidate,
                               std::string_view fields) const {
  JobRequest compare = request(model(candidate, "candidate.onnx"), fields);
  compare.kind = JobKind::compare;
  compare.base = BaseReference{.path = model(base, "base.onnx").path};
  return compare;
}

std::string TestLab::refusal(const JobRequest& request) const try {
  admit_job(request);
  return "";
} catch (const Error& error) {
  return fmt::format("{}: {}", name_of(error.code()), error.what());
}

Job TestLab::run(const JobRequest& request) {
  const std::string id = writer.add(admit_job(request));
  run_the_queue();
  return reader.get(id, {.ops = true});
}

Batch TestLab::run(const BatchRequest& request) {
  const std::string id = writer.add_batch(admit_batch(request, admission), request);
  run_the_queue();
  return reader.get_batch(id);
}

void TestLab::run_the_queue() {
  Attempts attempts(database, {.name = lab.own_machine().name, .id = "1"});
  const JobControl control{.on_progress = [this](const Progress& latest) { progress.push_back(latest); },
                           .is_canceled = [this] { return is_canceled; }};
  while (const std::optional<Job> job = attempts.claim_next()) {
    attempts.finish(*job, executor.run(*job, control));
  }
}

std::string text_of(const std::vector<Warning>& warnings) {
  return fmt::to_string(fmt::join(std::views::transform(warnings, &Warning::message), " "));
}

std::string text_of(const std::vector<Gate>& gates) {
  const auto text_of_gate = [](const Gate& gate) { return gate.name + ' ' + name_of(gate.status); };
  return fmt::to_string(fmt::join(std::views::transform(gates, text_of_gate), ", "));
}

}  // namespace aneprof
