#include <fmt/ranges.h>

#include "server/api/requests/long_responses.hpp"
#include "server/api/requests/target.hpp"
#include "server/api/routes/handlers.hpp"
#include "server/import/import_reader.hpp"
#include "server/models/prediction_score.hpp"

namespace aneprof {
namespace {

std::optional<Idempotency> idempotency_of_import(const Call& call, const std::string& body) {
  const std::optional<std::string> key = call.idempotency_key();
  if (!key) return std::nullopt;
  NamedValues query = parse_query(call.request.query);
  std::ranges::sort(query);
  return idempotency_of(key, fmt::format("{}{}", query, body), call.query_json + body);
}

ImportedFile read_signed(const Call& call, const Limits& limits, const RequestRules& rules,
                         const std::function<void()>& give_way) {
  const std::string body = call.long_body.value().text();
  ImportedFile file = read_import(body, call.query<ImportQuery>(), limits, rules.library(), give_way);
  file.results.job_at = [&call, whole = idempotency_of_import(call, body),
                         job_at = file.results.job_at](std::size_t index) {
    NewJob job = job_at(index);
    call.sign(job.request.submitter);
    if (whole && !job.idempotency) {
      // No header can contain a line feed, so these keys cannot collide with a key that a client sends.
      job.idempotency.emplace(*whole).key += fmt::format("\n{}", index);
    }
    return job;
  };
  return file;
}

// Only Xcode's report, which holds a single result, is scored.
Omittable<ScoredPrediction> add_score(ImportedFile& file, const ImportQuery& given, ModelLibrary& models,
                                      FallbackAnalyser& fallbacks) {
  const NewJob first = file.results.job_at(0);
  const JobResult& result = first.outcome.value().result.value();
  if (file.results.count > 1 || result.imported.value().format != "xcode") {
    if (given.model || given.chip)
      throw Error(ErrorCode::invalid_request,
                  "`model` and `chip` are only for a report from Xcode. Nothing was imported.");
    return std::nullopt;
  }
  Omittable<ScoredPrediction> score =
      score_prediction(first.model.name, result, given, models, fallbacks, file.warnings);
  file.results.job_at = [score, job_at = file.results.job_at](std::size_t index) {
    NewJob job = job_at(index);
    job.outcome.value().result.value().imported.value().prediction = score;
    return job;
  };
  return score;
}

}  // namespace

BodyLimit expect_import(Call& call, const Limits& limits, const DataDirectory& directory,
                        const BlobStore& blobs) {
  blobs.require_room(0);
  call.long_body.emplace(directory.scratch());
  return {.bytes = limits.max_import_bytes, .flag = "--max-import-bytes"};
}

Reply import_results(const Call& call, const Limits& limits, const RequestRules& rules,
                     const DataDirectory& directory, Database& database, const JobReader& jobs,
                     RightOfWay& right_of_way, ModelLibrary& models, FallbackAnalyser& fallbacks) {
  // Each step counts as this many bytes, so that a small import does not wait for a timed loop.
  constexpr std::int64_t bytes_of_a_step = 10'000;
  const std::function<void()> give_way = [&right_of_way,
                                          bytes = call.long_body.value().size_bytes()]() mutable {
    right_of_way.give_way_after(bytes += bytes_of_a_step);
  };
  ImportedFile file = read_signed(call, limits, rules, give_way);
  const Omittable<ScoredPrediction> score = add_score(file, call.query<ImportQuery>(), models, fallbacks);
  const std::vector<StoredResult> stored = add_imported(database, file.results, give_way);

  ListBody body(directory.scratch(), "jobs");
  for (std::size_t index = 0; const StoredResult& result : stored) {
    give_way();
    Job job = result.added_at ? summary_of_added(file.results.job_at(index), result)
                              : jobs.get(result.job_id, {.ops = false, .samples = false});
    // A report that was there already may have been imported before its model was sent.
    if (score && job.result && job.result->imported) job.result->imported->prediction = score;
    body.add(to_json_text(job));
    ++index;
  }
  JobList rest{.new_results = std::ranges::count_if(
                   stored, [](const StoredResult& one) { return one.added_at.has_value(); })};
  if (!file.warnings.empty()) rest.warnings = file.warnings;
  return std::move(body).finish(Status::created, rest);
}

}  // namespace aneprof
