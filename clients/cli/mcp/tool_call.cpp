#include "clients/cli/mcp/tool_call.hpp"

#include <ranges>

#include "clients/cli/client/accuracy_sources.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/local/typed_paths.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/json/json_text.hpp"

namespace aneprof {

ToolCall::ToolCall(const ClientOptions& options, nlohmann::json arguments,
                   const std::atomic<bool>& is_abandoned)
    : arguments_(std::move(arguments)), is_abandoned_(is_abandoned), daemon_(connect_to_daemon(options)) {}

ModelDescription ToolCall::upload(const std::string& name, Sending sending) {
  return upload_one_model(daemon_, with_home_expanded(text(name)), sending);
}

JobRequest ToolCall::job_request(JobKind kind, const ModelDescription& model) {
  nlohmann::json fields = arguments_;
  for (const char* name : {"base", "reference", "dataset"}) {
    fields.erase(name);
  }
  for (const char* name : {"project", "benchmark", "branch", "commit"}) {
    if (arguments_.contains(name)) fields["context"][name] = arguments_[name];
  }
  if (fields.contains("inputs")) upload_inputs(fields["inputs"]);
  if (fields.contains("base_shapes")) fields["base"]["shapes"] = fields["base_shapes"];
  if (fields.contains("base_inputs")) fields["base"]["inputs"] = upload_inputs(fields["base_inputs"]);
  auto request = from_json_text<JobRequest>(fields.dump());
  request.kind = kind;
  request.model = {.id = model.id, .name = model.name};
  AccuracySources sources;
  if (!text("reference").empty()) sources.references = {text("reference")};
  if (!text("dataset").empty()) sources.dataset = text("dataset");
  add_accuracy_sources(request, sources, model, daemon_);
  return request;
}

nlohmann::json& ToolCall::upload_inputs(nlohmann::json& inputs) {
  for (nlohmann::json& input : inputs) {
    // This is checked here, because some agents refuse a tool whose schema uses `oneOf`.
    if (input.size() != 1)
      throw Error(ErrorCode::invalid_request,
                  "Give each input one of `file`, `constant`, `range` and `text`.");
    if (input.contains("file"))
      input["blob"] = upload_file(daemon_, with_home_expanded(input["file"])).text();
  }
  return inputs;
}

Batch ToolCall::run(const BatchRequest& request) {
  const Batch batch = daemon_.submit_batch(request);
  std::ranges::transform(batch.jobs, std::back_inserter(submitted_), &Job::id);
  return wait_for(batch);
}

Batch ToolCall::wait_for(const Batch& batch) {
  for (const Job& job : batch.jobs) {
    wait_for(job.id);
  }
  return daemon_.get_batch(batch.id);
}

std::string ToolCall::submit(const JobRequest& request) {
  return submitted_.emplace_back(daemon_.submit_job(request).id);
}

Job ToolCall::wait_for(const std::string& id) try {
  const auto has_time = [&] {
    return !is_abandoned_ && since_start_.seconds() < arguments_.at("wait_s").get<double>();
  };
  // Waits one second at a time, in order to notice when the caller gives up.
  Job job = daemon_.await_job(id, std::chrono::seconds(0));
  while (!has_ended(job.state) && has_time()) {
    job = daemon_.await_job(id, std::chrono::seconds(1));
  }
  if (!is_abandoned_) return daemon_.get_job(id, {{"ops", text("detail") == "ops" ? "true" : "false"}});
  for (const std::string& own : std::views::reverse(submitted_)) {
    daemon_.cancel_job(own);
  }
  throw Interrupted();
} catch (const NoDaemon& fault) {
  throw NoDaemon(fmt::format("{} Job {} carries on when it is back. Then call get_job.", fault.what(), id));
}

}  // namespace aneprof
