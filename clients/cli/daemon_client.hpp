#pragma once

#include <map>
#include <string>

#include "clients/cli/http_client.hpp"
#include "core/documents/batch.hpp"
#include "core/documents/history.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

using QueryParameters = std::map<std::string, std::string>;

// The daemon's API as calls. A refusal is thrown as the Error that the daemon raised.
class DaemonClient {
 public:
  explicit DaemonClient(std::string url);

  const std::string& url() const { return url_; }
  bool is_serving();
  Machine get_machine();

  bool has_blob(const Digest& digest);
  void put_blob(const Digest& digest, const std::filesystem::path& file,
                std::function<void(std::int64_t)> on_progress);
  void get_blob(const Digest& digest, std::function<void(std::string_view)> receive);
  ModelList add_models(const ModelSubmission& submission);

  ModelDescription get_model(const Digest& id);

  Fallback predict_fallback(const Digest& model, const QueryParameters& query);
  Job submit_job(const JobRequest& request);
  Job get_job(const std::string& id, const QueryParameters& view = {});
  Job cancel_job(const std::string& id);
  JobList list_jobs(const QueryParameters& filters);
  // Gives `show` each event, and the latest again about once a second, until the stream ends.
  // Throws Interrupted on Ctrl-C.
  void follow_job(const std::string& id, const std::function<void(const JobEvent&)>& show);
  Batch submit_batch(const BatchRequest& request);
  Batch get_batch(const std::string& id);
  // The same bytes with the same query give the same jobs.
  JobList import_results(std::string bytes, const QueryParameters& query);
  ComparisonReport compare_jobs(const QueryParameters& query);
  History get_history(const QueryParameters& filters);
  ChangeList list_changes(const QueryParameters& filters);
  Change mark_change(const std::string& id, ChangeMark mark);

 private:
  // A request's `url` is only the path here.
  HttpResponse exchange(HttpRequest request);
  std::string call(HttpRequest request);
  template <class Document>
  Document fetch(HttpRequest request);

  std::string url_;
  HttpClient http_;
};

}  // namespace aneprof
