#include "clients/cli/client/daemon_client.hpp"

#include <fmt/format.h>

#include <utility>

#include "clients/cli/terminal/exit_status.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/web/hub_cache.hpp"
#include "core/documents/lab/problem.hpp"
#include "core/json/json_text.hpp"
#include "core/system/sha256.hpp"
#include "core/system/uuid.hpp"

namespace aneprof {
namespace {

std::string job_path(const std::string& id) {
  return "/v1/jobs/" + percent_encoded(id);
}

std::string blob_path(const Digest& digest) {
  return "/v1/blobs/" + digest.text();
}

// The key makes it safe to retry a submission whose response was lost.
std::string new_idempotency_key() {
  return "Idempotency-Key: " + new_uuid();
}

template <class Document>
Document read_answer(const std::string& body, const std::string& url) {
  try {
    return from_json_text<Document>(body);
  } catch (const Error&) {
    throw NoDaemon(fmt::format("What answers at {} is not an aneprofd that this version understands.", url));
  }
}

}  // namespace

std::string with_query(std::string path, const QueryParameters& parameters) {
  char separator = '?';
  for (const auto& [name, value] : parameters) {
    path += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encoded(value));
  }
  return path;
}

bool DaemonClient::is_serving() {
  try {
    return read_answer<Health>(body_of(link_.send_once({.url = "/healthz"})), url()).status == "ok";
  } catch (const NoDaemon&) {
    return false;
  } catch (const Error& error) {
    // The daemon is up but its storage is not, and starting a second daemon would not help.
    if (error.code() == ErrorCode::store_unavailable) return true;
    throw;
  }
}

Machine DaemonClient::get_machine() {
  return fetch<Machine>({.url = "/v1/machine"});
}

Fleet DaemonClient::list_machines() {
  return fetch<Fleet>({.url = "/v1/machines"});
}

void DaemonClient::forget_machine(const std::string& name) {
  call({.method = "DELETE", .url = "/v1/machines/" + percent_encoded(name)});
}

bool DaemonClient::has_blob(const Digest& digest) {
  return link_.send({.method = "HEAD", .url = blob_path(digest)}).is_success();
}

void DaemonClient::offer_blob(const std::filesystem::path& file,
                              std::function<void(std::int64_t)> on_progress) {
  const QueryParameters likeness = {{"size_bytes", std::to_string(std::filesystem::file_size(file))},
                                    {"start_digest", digest_of_start(file).text()}};
  if (link_.send({.url = with_query("/v1/blobs", likeness)}).is_success()) return;
  call({.method = "POST", .url = "/v1/blobs", .file = file, .on_progress = std::move(on_progress)});
}

void DaemonClient::put_blob(const Digest& digest, const std::filesystem::path& file,
                            std::function<void(std::int64_t)> on_progress) {
  call({.method = "PUT", .url = blob_path(digest), .file = file, .on_progress = std::move(on_progress)});
}

void DaemonClient::get_blob(const Digest& digest, std::function<void(std::string_view)> receive) {
  call({.url = blob_path(digest), .receive = std::move(receive)});
}

ModelList DaemonClient::add_models(const ModelSubmission& submission) {
  return fetch<ModelList>({.method = "POST", .url = "/v1/models", .body = to_json_text(submission)});
}

ModelList DaemonClient::add_archive(const std::filesystem::path& file,
                                    std::function<void(std::int64_t)> on_progress) {
  return fetch<ModelList>({.method = "POST",
                           .url = with_query("/v1/models", {{"filename", file.filename()}}),
                           .file = file,
                           .on_progress = std::move(on_progress)});
}

ModelDescription DaemonClient::get_model(const Digest& id) {
  return fetch<ModelDescription>({.url = "/v1/models/" + id.text()});
}

ModelDiff DaemonClient::diff_models(const Digest& candidate, const QueryParameters& query) {
  return fetch<ModelDiff>({.url = with_query(fmt::format("/v1/models/{}/diff", candidate.text()), query)});
}

Fallback DaemonClient::predict_fallback(const Digest& model, const QueryParameters& query) {
  return fetch<Fallback>({.url = with_query(fmt::format("/v1/models/{}/fallback", model.text()), query)});
}

bool DaemonClient::send_again(const JobRequest& request) {
  std::vector<Digest> needed = other_models_of(request);
  if (request.model.id) needed.push_back(*request.model.id);
  for (const auto& [name, file] : tensor_files_of(request)) {
    needed.push_back(file);
  }
  std::erase_if(needed, [&](const Digest& id) { return !sent_.contains(id); });
  for (const Digest& id : needed) {
    // The item is copied, because sending it again overwrites its entry in `sent_`.
    const SentItem item = sent_.at(id);
    item.send_again(*this);
  }
  return !needed.empty();
}

Omittable<std::string> DaemonClient::hub_address_of_sent(const Digest& id) const {
  const auto address = sent_.contains(id) ? hub_address_of(sent_.at(id).path) : std::nullopt;
  return address ? Omittable<std::string>(address->text()) : std::nullopt;
}

Job DaemonClient::submit_job(JobRequest request) {
  if (const auto sent = sent_.find(request.model.id.value_or(Digest())); sent != sent_.end()) {
    request.model.origin = std::filesystem::absolute(sent->second.path).lexically_normal();
    request.model.hub = hub_address_of_sent(sent->first);
    // Every commit of a model belongs to one history, so its origin leaves the commit out.
    if (const std::optional<HubAddress> address = hub_address_of(sent->second.path))
      request.model.origin = fmt::format("/{}/{}", address->repository, address->path);
  }
  if (request.base && request.base->id) request.base->hub = hub_address_of_sent(*request.base->id);
  const HttpRequest post{
      .method = "POST", .url = "/v1/jobs", .headers = {new_idempotency_key()}, .body = to_json_text(request)};
  try {
    return fetch<Job>(post);
  } catch (const Error& error) {
    if ((error.code() != ErrorCode::missing_blob && error.code() != ErrorCode::not_found) ||
        !send_again(request))
      throw;
    return fetch<Job>(post);
  }
}

Job DaemonClient::get_job(const std::string& id, const QueryParameters& view) {
  return fetch<Job>({.url = with_query(job_path(id), view)});
}

Job DaemonClient::await_job(const std::string& id, std::chrono::seconds timeout) {
  const HttpRequest request{.url = job_path(id),
                            .headers = {fmt::format("Prefer: wait={}", timeout.count())}};
  return read_answer<Job>(body_of(link_.send_once(request)), url());
}

Job DaemonClient::cancel_job(const std::string& id) {
  return fetch<Job>({.method = "POST", .url = job_path(id) + "/cancel"});
}

JobList DaemonClient::list_jobs(const QueryParameters& filters) {
  return fetch<JobList>({.url = with_query("/v1/jobs", filters)});
}

void DaemonClient::follow_job(const std::string& id, const std::function<void(const JobEvent&)>& show) {
  constexpr std::string_view data_field = "data: ";
  std::string line;
  JobEvent latest;
  const auto receive = [&](std::string_view bytes) {
    for (const char byte : bytes) {
      line += byte;
      if (byte != '\n') continue;
      if (line.starts_with(data_field)) {
        latest = read_answer<JobEvent>(line.substr(data_field.size()), url());
        show(latest);
      }
      line.clear();
    }
  };
  const auto tick = [&](std::int64_t /*sent*/) {
    if (is_interrupted()) throw Interrupted();
    show(latest);
  };
  try {
    if (link_.send_once({.url = job_path(id) + "/events", .receive = receive, .on_progress = tick})
            .is_success())
      return;
  } catch (const NoDaemon&) {
    if (is_interrupted()) throw Interrupted();
  }
  // The stream broke, or the daemon has no stream to spare. This request finds out which, and either way
  // waits a little before the caller retries.
  call({.url = job_path(id), .headers = {"Prefer: wait=5"}, .on_progress = tick});
}

Batch DaemonClient::submit_batch(const BatchRequest& request) {
  return fetch<Batch>({.method = "POST",
                       .url = "/v1/batches",
                       .headers = {new_idempotency_key()},
                       .body = to_json_text(request)});
}

Batch DaemonClient::get_batch(const std::string& id) {
  return fetch<Batch>({.url = "/v1/batches/" + percent_encoded(id)});
}

JobList DaemonClient::import_results(std::string bytes, const QueryParameters& query) {
  return fetch<JobList>(
      {.method = "POST", .url = with_query("/v1/results", query), .body = std::move(bytes)});
}

ComparisonReport DaemonClient::compare_jobs(const QueryParameters& query) {
  return fetch<ComparisonReport>({.url = with_query("/v1/compare", query)});
}

ModelList DaemonClient::list_models(const QueryParameters& filters) {
  return fetch<ModelList>({.url = with_query("/v1/models", filters)});
}

ChangeList DaemonClient::list_changes(const QueryParameters& filters) {
  return fetch<ChangeList>({.url = with_query("/v1/changes", filters)});
}

Change DaemonClient::mark_change(const std::string& id, ChangeMark mark) {
  return fetch<Change>({.method = "POST",
                        .url = fmt::format("/v1/changes/{}/mark", percent_encoded(id)),
                        .body = to_json_text(MarkRequest{mark})});
}

History DaemonClient::get_history(const QueryParameters& filters) {
  return fetch<History>({.url = with_query("/v1/history", filters)});
}

QueueStatus DaemonClient::get_queue(bool waits) {
  return fetch<QueueStatus>({.url = "/v1/queue", .headers = {waits ? "Prefer: wait=5" : "Prefer: wait=0"}});
}

QueueStatus DaemonClient::change_queue(const std::string& action) {
  return fetch<QueueStatus>({.method = "POST", .url = "/v1/queue/" + action});
}

AccessToken DaemonClient::create_token(const TokenRequest& request) {
  return fetch<AccessToken>({.method = "POST", .url = "/v1/tokens", .body = to_json_text(request)});
}

TokenList DaemonClient::list_tokens() {
  return fetch<TokenList>({.url = "/v1/tokens"});
}

AccessToken DaemonClient::revoke_token(const std::string& name) {
  return fetch<AccessToken>({.method = "DELETE", .url = "/v1/tokens/" + percent_encoded(name)});
}

AccessToken DaemonClient::confirm_token(const std::string& name) {
  return fetch<AccessToken>(
      {.method = "POST", .url = fmt::format("/v1/tokens/{}/confirm", percent_encoded(name))});
}

void DaemonClient::delete_job(const std::string& id) {
  call({.method = "DELETE", .url = job_path(id)});
}

void DaemonClient::delete_model(const Digest& id) {
  call({.method = "DELETE", .url = "/v1/models/" + id.text()});
}

CleanUpReport DaemonClient::clean_up() {
  return fetch<CleanUpReport>({.method = "POST", .url = "/v1/clean-up"});
}

BackupManifest DaemonClient::prepare_backup() {
  return fetch<BackupManifest>({.method = "POST", .url = "/v1/backups"});
}

void DaemonClient::get_database_copy(const Digest& digest, std::function<void(std::string_view)> receive) {
  call({.url = "/v1/backups/" + digest.text(), .receive = std::move(receive)});
}

void DaemonClient::delete_database_copy(const Digest& digest) {
  call({.method = "DELETE", .url = "/v1/backups/" + digest.text()});
}

std::string DaemonClient::body_of(HttpResponse response) const {
  if (response.is_success()) return std::move(response.body);
  const auto problem = read_answer<Problem>(response.body, url());
  if (problem.code.empty())
    throw NoDaemon(fmt::format("{} answered with status {}.", url(), response.status));
  throw Error(Failure{.code = problem.code, .detail = problem.detail});
}

std::string DaemonClient::call(HttpRequest request) {
  return body_of(link_.send(std::move(request)));
}

template <class Document>
Document DaemonClient::fetch(HttpRequest request) {
  const std::string body = call(std::move(request));
  return read_answer<Document>(body, url());
}

}  // namespace aneprof
