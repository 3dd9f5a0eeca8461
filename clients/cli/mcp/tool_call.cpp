#include "clients/cli/mcp/tool_call.hpp"

#include <ranges>

#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/json/json_text.hpp"

namespace aneprof {

ToolCall::ToolCall(const ClientOptions& options, nlohmann::json arguments,
                   const std::atomic<bool>& is_abandoned)
    : arguments_(std::move(arguments)), is_abandoned_(is_abandoned), daemon_(connect_to_daemon(options)) {}

ModelDescription ToolCall::upload(const std::string& name) {
  const LocalModels found = scan_for_models(std::vector{with_home_expanded(text(name))});
  if (!found.stored.empty()) return daemon_.get_model(found.stored.front());
  if (found.bundles.size() == 1) return upload_model(daemon_, found.bundles.front(), found.files);
  std::size_t count = found.bundles.size();
  if (!found.archives.empty()) {
    const ModelList list = upload_archive(daemon_, found.archives.front());
    if (list.refused) throw Error(list.refused->at(0));
    count = list.models.size();
    if (count == 1) return list.models.front();
  }
  throw Error(ErrorCode::invalid_path, "{:?} holds {} models, and `{}` takes one.", text(name), count, name);
}

JobRequest ToolCall::job_request(JobKind kind, const ModelDescription& model) {
  nlohmann::json fields = arguments_;
  fields.erase("base");
  for (const char* name : {"project", "benchmark", "branch", "commit"}) {
    if (arguments_.contains(name)) fields["context"][name] = arguments_[name];
  }
  for (nlohmann::json& input : fields.emplace("inputs", nlohmann::json::object()).first.value()) {
    // This is checked here, because some agents refuse a tool whose schema uses `oneOf`.
    if (input.size() != 1)
      throw Error(ErrorCode::invalid_request,
                  "Give each input one of `file`, `constant`, `range` and `text`.");
    if (input.contains("file"))
      input["blob"] = upload_file(daemon_, with_home_expanded(input["file"])).text();
  }
  auto request = from_json_text<JobRequest>(fields.dump());
  request.kind = kind;
  request.model = {.id = model.id, .name = model.name};
  return request;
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
