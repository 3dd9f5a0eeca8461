#pragma once

#include <chrono>
#include <map>
#include <string>

#include "clients/cli/client/daemon_link.hpp"
#include "core/documents/batch.hpp"
#include "core/documents/history/history.hpp"
#include "core/documents/job.hpp"
#include "core/documents/lab/fleet.hpp"
#include "core/documents/lab/queue_status.hpp"
#include "core/documents/lab/token.hpp"
#include "core/documents/lab/upkeep.hpp"

namespace aneprof {

using QueryParameters = std::map<std::string, std::string>;

std::string with_query(std::string path, const QueryParameters& parameters);

class DaemonClient;

// Records a model or a file that this command has uploaded, so that it can be sent again.
struct SentItem {
  std::filesystem::path path;
  std::function<void(DaemonClient&)> send_again;
};

// Wraps the daemon's HTTP API. A refused request throws the Error that the daemon raised.
class DaemonClient {
 public:
  explicit DaemonClient(DaemonLink link) : link_(std::move(link)) {}

  const std::string& url() const { return link_.url(); }
  bool is_serving();
  Machine get_machine();
  Fleet list_machines();
  void forget_machine(const std::string& name);

  bool has_blob(const Digest& digest);
  // Sends a file that is not hashed yet, unless the daemon may have it.
  void offer_blob(const std::filesystem::path& file, std::function<void(std::int64_t)> on_progress);
  void put_blob(const Digest& digest, const std::filesystem::path& file,
                std::function<void(std::int64_t)> on_progress);
  void get_blob(const Digest& digest, std::function<void(std::string_view)> receive);
  ModelList add_models(const ModelSubmission& submission);
  ModelList add_archive(const std::filesystem::path& file, std::function<void(std::int64_t)> on_progress);

  ModelDescription get_model(const Digest& id);

  ModelList list_models(const QueryParameters& filters);
  ModelDiff diff_models(const Digest& candidate, const QueryParameters& query);
  Fallback predict_fallback(const Digest& model, const QueryParameters& query);
  void note_sent(const Digest& id, SentItem item) { sent_[id] = std::move(item); }
  // Returns where this command downloaded the model, if it came from the Hub.
  Omittable<std::string> hub_address_of_sent(const Digest& id) const;
  // Uploads again whatever the job needs that this command had uploaded. Returns whether there was any.
  bool send_again(const JobRequest& request);

  // Tells the daemon the model's local path, and uploads the model again if the daemon has lost it.
  Job submit_job(JobRequest request);
  Job get_job(const std::string& id, const QueryParameters& view = {});
  // Returns when the job ends or the timeout passes. Does not retry if the daemon is unreachable.
  Job await_job(const std::string& id, std::chrono::seconds timeout);
  Job cancel_job(const std::string& id);
  JobList list_jobs(const QueryParameters& filters);
  // Gives `show` each event, and the latest again about once a second, until the stream ends or breaks.
  // Throws Interrupted on Ctrl-C.
  void follow_job(const std::string& id, const std::function<void(const JobEvent&)>& show);
  Batch submit_batch(const BatchRequest& request);
  Batch get_batch(const std::string& id);
  // The daemon skips any result that it already has.
  JobList import_results(std::string bytes, const QueryParameters& query);
  ComparisonReport compare_jobs(const QueryParameters& query);
  History get_history(const QueryParameters& filters);
  ChangeList list_changes(const QueryParameters& filters);
  Change mark_change(const std::string& id, ChangeMark mark);

  // With `waits`, the daemon holds the response for up to 5 s, until no job is running or able to start.
  QueueStatus get_queue(bool waits = false);
  // `action` is "pause", "resume" or "drain".
  QueueStatus change_queue(const std::string& action);
  AccessToken create_token(const TokenRequest& request);
  TokenList list_tokens();
  AccessToken revoke_token(const std::string& name);
  AccessToken confirm_token(const std::string& name);
  void delete_job(const std::string& id);
  void delete_model(const Digest& id);
  CleanUpReport clean_up();
  BackupManifest prepare_backup();
  void get_database_copy(const Digest& digest, std::function<void(std::string_view)> receive);
  void delete_database_copy(const Digest& digest);

 private:
  std::string body_of(HttpResponse response) const;
  std::string call(HttpRequest request);
  template <class Document>
  Document fetch(HttpRequest request);

  DaemonLink link_;
  std::map<Digest, SentItem> sent_;
};

}  // namespace aneprof
