#include "clients/cli/mcp/tools.hpp"

#include <array>
#include <span>

#include "clients/cli/client/fixed_output.hpp"
#include "clients/cli/client/machine_choice.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/local/typed_paths.hpp"
#include "clients/cli/mcp/tool_call.hpp"
#include "clients/cli/terminal/option_names.hpp"
#include "core/gates/job_gates.hpp"
#include "core/gates/stored_comparison.hpp"
#include "core/json/json_text.hpp"
#include "core/report/findings.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/batch_text.hpp"
#include "core/report/text/check_text.hpp"
#include "core/report/text/comparison_text.hpp"
#include "core/report/text/fallback_text.hpp"
#include "core/report/text/fix_text.hpp"
#include "core/report/text/gate_text.hpp"
#include "core/report/text/history_text.hpp"
#include "core/report/text/model_text.hpp"
#include "core/report/text/text_report.hpp"
#include "core/schema/field_notes.hpp"
#include "core/schema/validator.hpp"
#include "core/text/among.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

struct Answer {
  Finding lead;
  std::string report;
  std::string json;
  bool is_error = false;
};

Answer answer_about(const Job& job, const ToolCall& call) {
  // The finding has only the worst gate.
  const bool has_more_gates = gates_to_tell(gates_of(job)).size() > 1;
  const std::string report =
      has_answer(job) ? (has_more_gates ? gates_text(gates_of(job)) : "") + text_report({job}) : "";
  return {.lead = finding_of(job),
          .report = report + link_text(call.links().job(job.id)),
          .json = to_json_text(job),
          .is_error = job.state == JobState::failed};
}

Answer answer_about(const Batch& batch, const ToolCall& call) {
  const std::string report = batch.state == BatchState::finished ? batch_text(batch) : "";
  return {.lead = finding_of(batch),
          .report = report + link_text(call.links().batch(batch)),
          .json = to_json_text(batch)};
}

Answer inspect_tool(ToolCall& call) {
  const ModelDescription model = call.upload("path");
  return {.lead = finding_of(model), .report = model_text(model), .json = to_json_text(model)};
}

// The base's job is queued first, so it has ended by the time the model's job has.
Answer measure_fallback(ToolCall& call, const ModelDescription& model,
                        const std::optional<ModelDescription>& base) {
  const std::string base_id = base ? call.submit(call.job_request(JobKind::fallback, *base)) : "";
  Job job = call.wait_for(call.submit(call.job_request(JobKind::fallback, model)));
  if (base && has_answer(job)) {
    const Job base_job = call.daemon().get_job(base_id);
    Fallback& fallback = job.result.value().fallback.value();
    if (has_answer(base_job)) {
      fallback.base = change_since(base_job.result.value().fallback.value(), fallback);
    } else {
      fallback.notes.push_back("The base has no report. " + finding_of(base_job).finding);
    }
  }
  return answer_about(job, call);
}

Answer fallback_tool(ToolCall& call) {
  const ModelDescription model = call.upload("path", Sending::graph);
  const auto base =
      call.text("base").empty() ? std::nullopt : std::optional(call.upload("base", Sending::graph));
  if (call.text("chip").empty() && call.text("os").empty() &&
      can_lab_measure_fallback(call.daemon(), {}, {model, base.value_or(model)}))
    return measure_fallback(call, with_its_weights(call.daemon(), model),
                            base ? std::optional(with_its_weights(call.daemon(), *base)) : std::nullopt);
  QueryParameters query = {{"ops", call.text("detail") == "ops" ? "true" : "false"}};
  for (const char* name : {"chip", "os", "function"}) {
    if (!call.text(name).empty()) query[name] = call.text(name);
  }
  if (call.arguments().contains("shapes")) query["shapes"] = call.arguments().at("shapes").dump();
  if (base) query["base"] = base->id.text();
  Fallback fallback = call.daemon().predict_fallback(model.id, query);
  fallback.model.name = model.name;
  if (base) fallback.base.value().model.name = base->name;
  Finding lead = finding_of(fallback);
  if (!model.runnable && !model.problems.empty() && !model.weights_withheld)
    lead.next_step += " It cannot be timed as it is. " + printable(model.problems.front().detail);
  return {.lead = lead,
          .report = fallback_text(fallback) + link_text(call.links().prediction(fallback)),
          .json = to_json_text(fallback)};
}

Answer check_tool(ToolCall& call) {
  const ModelDescription model = call.upload("path", Sending::graph);
  const JobRequest request = call.job_request(JobKind::check, model);
  ready_for_check(call.daemon(), model, request);
  const Job job = call.wait_for(call.submit(request));
  if (!has_answer(job)) return answer_about(job, call);
  const ModelCheck& check = job.result.value().check.value();
  return {.lead = finding_of(check), .report = check_text(check), .json = to_json_text(check)};
}

std::string submit_fix(ToolCall& call) {
  JobRequest request = call.job_request(JobKind::fix, call.upload("path"));
  for (DatasetSample& sample : request.dataset ? std::span(*request.dataset) : std::span<DatasetSample>()) {
    sample.outputs.clear();
  }
  return call.submit(request);
}

Answer fix_tool(ToolCall& call) {
  const std::string path = call.text("path");
  const FixedOutput output(with_home_expanded(call.text("output")), with_home_expanded(path),
                           call.arguments().value("force", false));
  const Job job = call.wait_for(names_a_job(path) ? path : submit_fix(call));
  if (job.kind != JobKind::fix)
    throw Error(ErrorCode::invalid_request, "Job {} is a {} job, and no fix.", job.id, name_of(job.kind));
  if (!has_answer(job)) return answer_about(job, call);
  const Fix& fix = job.result.value().fix.value();
  return {.lead = finding_of(fix),
          .report = output.write(call.daemon(), fix) + fix_text(fix),
          .json = to_json_text(fix)};
}

Answer profile_tool(ToolCall& call) {
  const JobRequest request = call.job_request(JobKind::profile, call.upload("path"));
  return answer_about(call.wait_for(call.submit(request)), call);
}

Answer compare_stored_jobs(ToolCall& call) {
  const std::string base = call.text("base");
  const std::string candidate = call.text("candidate");
  if (!names_a_job(base) || !names_a_job(candidate))
    throw Error(ErrorCode::invalid_request, "Give two job ids or two models, and not one of each.");
  for (const auto& [name, value] : call.arguments().items()) {
    if (!is_among(name, {"base", "candidate", "accept", "detail", "wait_s"}))
      throw Error(ErrorCode::invalid_request, "`{}` is for two models. Jobs are compared as they ran.", name);
  }
  QueryParameters query = {{"base", base}, {"candidate", candidate}};
  if (std::ranges::count(call.arguments().value("accept", std::vector<std::string>()),
                         name_of(Metric::predict_ms)) > 0)
    query["accept"] = name_of(Metric::predict_ms);
  const ComparisonReport report = call.daemon().compare_jobs(query);
  return {.lead = finding_of(report),
          .report = comparison_text(report) + link_text(call.links().comparison(base, candidate)),
          .json = to_json_text(report)};
}

Answer compare_tool(ToolCall& call) {
  if (names_a_job(call.text("base")) || names_a_job(call.text("candidate"))) return compare_stored_jobs(call);
  const ModelDescription base = call.upload("base");
  JobRequest request = call.job_request(JobKind::compare, call.upload("candidate"));
  BaseReference& own = request.base ? *request.base : request.base.emplace();
  own.id = base.id;
  own.name = base.name;
  const auto paths = call.arguments().value("variants", std::vector<std::string>());
  if (paths.empty()) return answer_about(call.wait_for(call.submit(request)), call);

  BatchRequest batch{.jobs = {request}};
  for (const std::string& path : paths) {
    const ModelDescription model = upload_one_model(call.daemon(), with_home_expanded(path));
    const auto has_its_name = [&](const JobRequest& job) { return job.model.name == model.name; };
    request.model = {.id = model.id,
                     .name = std::ranges::any_of(batch.jobs, has_its_name) ? path : model.name};
    batch.jobs.push_back(request);
  }
  return answer_about(call.run(batch), call);
}

Answer history_tool(ToolCall& call) {
  auto query = call.arguments().get<QueryParameters>();
  query.erase("detail");
  QueryParameters filters = query;
  filters.erase("page_token");
  query["page_size"] = "4";
  const History history = call.daemon().get_history(query);
  Answer answer{.lead = finding_of(history.series), .json = to_json_text(history)};
  if (!history.series.empty())
    answer.report = history_text(history.series) + link_text(call.links().history(filters));
  if (!history.next_page_token.empty())
    answer.lead.finding += fmt::format(" More series match: add a filter, or `page_token` {}.",
                                       printable(history.next_page_token));
  return answer;
}

// A comparison of several variants is a batch, and an agent uses its id as it would a job's.
std::optional<Batch> find_batch(ToolCall& call) try {
  return call.daemon().get_batch(call.text("id"));
} catch (const Error& error) {
  if (error.code() != ErrorCode::not_found) throw;
  return std::nullopt;
}

Answer get_job_tool(ToolCall& call) {
  if (const std::optional<Batch> batch = find_batch(call)) return answer_about(call.wait_for(*batch), call);
  return answer_about(call.wait_for(call.text("id")), call);
}

Answer cancel_job_tool(ToolCall& call) {
  if (const std::optional<Batch> batch = find_batch(call)) {
    // The last job goes first, or each cancellation would let the next one start.
    for (const Job& job : std::views::reverse(batch->jobs)) {
      call.daemon().cancel_job(job.id);
    }
    return {.lead = {.finding = fmt::format("No job of batch {} is left to run.", printable(batch->id)),
                     .next_step = "Nothing."}};
  }
  const Job job = call.daemon().cancel_job(call.text("id"));
  if (job.state == JobState::canceled || !has_ended(job.state)) return {.lead = finding_of(job)};
  return {.lead = {.finding = fmt::format("Job {} had already {}.", printable(job.id), name_of(job.state)),
                   .next_step = "Call get_job for its result."}};
}

// Agents ask their users before they call a tool that has an effect.
enum class Effect : std::uint8_t { none, adds, destroys };

struct Tool {
  std::string_view name;
  Answer (*run)(ToolCall&);
  Effect effect;
};

constexpr auto tools = std::to_array<Tool>({
    {"inspect", inspect_tool, Effect::adds},
    {"check", check_tool, Effect::adds},
    {"fix", fix_tool, Effect::destroys},
    {"fallback", fallback_tool, Effect::adds},
    {"profile", profile_tool, Effect::adds},
    {"compare", compare_tool, Effect::adds},
    {"history", history_tool, Effect::none},
    {"get_job", get_job_tool, Effect::none},
    {"cancel_job", cancel_job_tool, Effect::destroys},
});

const SchemaLibrary& schemas() {
  static const SchemaLibrary library;
  return library;
}

const Json& schema_of(std::string_view tool) {
  return schemas().resolve(fmt::format("mcp-tools.json#/properties/{}", tool));
}

// Many clients do not follow $ref. Only the descriptions in mcp-tools.json are written for agents.
void inline_references(Json& node) {
  if (!node.is_structured()) return;
  if (node.contains("$ref")) {
    Json merged = schemas().follow(node);
    const bool is_ours = node["$ref"].get<std::string>().starts_with("mcp-tools.json");
    const std::string more = is_ours ? merged.value("description", "") : "";
    node.erase("$ref");
    merged.update(node);
    if (!more.empty()) merged["description"] = node.value("description", "") + ' ' + more;
    merged.erase(field_note_keyword);
    node = std::move(merged);
  }
  for (Json& child : node) {
    inline_references(child);
  }
}

Json text_result(const std::string& text, bool is_error) {
  return {{"content", Json::array({{{"type", "text"}, {"text", text}}})}, {"isError", is_error}};
}

// Agents drop an answer of more than some 25,000 tokens altogether.
std::string cut_to_size(const std::string& text) {
  constexpr std::size_t most_bytes = 60'000;
  if (text.size() <= most_bytes) return text;
  return text.substr(0, text.rfind('\n', most_bytes) + 1) +
         "The rest is cut. The same command of `aneprof`, with --ops, prints all of it.\n";
}

Json result_of(const Answer& answer, bool as_json) {
  if (!as_json) {
    return text_result(cut_to_size(with_one_name_per_option(
                           fmt::format("{}\nNext: {}\n{}{}", answer.lead.finding, answer.lead.next_step,
                                       answer.report.empty() ? "" : "\n", answer.report))),
                       answer.is_error);
  }
  Json result = text_result(answer.json, answer.is_error);
  result["structuredContent"] = Json::parse(answer.json);
  return result;
}

}  // namespace

Json describe_tools() {
  Json list = Json::array();
  for (const Tool& tool : tools) {
    Json schema = schema_of(tool.name);
    inline_references(schema);
    const std::string description = schema.at("description");
    schema.erase("description");
    list.push_back({{"name", tool.name},
                    {"description", description},
                    {"inputSchema", schema},
                    {"annotations",
                     {{"readOnlyHint", tool.effect == Effect::none},
                      {"destructiveHint", tool.effect == Effect::destroys},
                      {"openWorldHint", false}}}});
  }
  return list;
}

bool is_tool(const std::string& name) {
  return std::ranges::find(tools, name, &Tool::name) != tools.end();
}

Json call_tool(const std::string& name, Json arguments, const ClientOptions& options,
               const std::atomic<bool>& is_abandoned) try {
  // Language models often send null for an argument that they mean to omit.
  if (arguments.is_object())
    std::erase_if(arguments.get_ref<Json::object_t&>(),
                  [](const auto& member) { return member.second.is_null(); });
  validate(arguments, schema_of(name), "", schemas(), "The call");
  ToolCall call(options, std::move(arguments), is_abandoned);
  return result_of(std::ranges::find(tools, name, &Tool::name)->run(call), call.text("detail") == "json");
} catch (const std::exception& fault) {
  return text_result(printable(fault.what()), true);
}

}  // namespace aneprof
