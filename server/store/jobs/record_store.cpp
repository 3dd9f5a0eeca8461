#include "server/store/jobs/record_store.hpp"

#include <algorithm>

#include "core/json/json_text.hpp"
#include "core/values/commit_hash.hpp"
#include "core/values/error.hpp"
#include "server/store/blobs/model_store.hpp"
#include "server/store/sql/selection.hpp"

namespace aneprof {
namespace {

std::vector<Row> record_rows_at(Connection& connection, const std::string& project, const std::string& commit,
                                const std::optional<std::string>& benchmark) {
  // Either hash may be the shorter one. No hex digit sorts after g.
  const bool is_hash = is_commit_hash(commit);
  const std::string first = is_hash ? commit.substr(0, shortest_commit_hash) : commit;
  const Selection selection = Selection()
                                  .where("commit_id >= ?", first)
                                  .where("commit_id <= ?", is_hash ? first + 'g' : first)
                                  .where("project || '' = ?", project)
                                  .where("benchmark || '' = ?", benchmark);
  // The no-ops `|| ''` and `+ 0` keep the planner off other indexes, so that it uses the index of commits.
  std::vector<Row> rows = connection.query(fmt::format(R"sql(
      SELECT id, sequence, benchmark, branch, commit_id, model_id, model_name, batch_id, {} AS content FROM jobs
      WHERE {} AND is_record + 0 = 1 AND state NOT IN ('failed', 'canceled'))sql",
                                                       sql_of_content("jobs.model_id"), selection.sql()),
                                           selection.parameters());
  std::erase_if(rows, [&](const Row& row) { return !is_same_commit(row["commit_id"].text(), commit); });
  std::ranges::sort(rows, {}, [](const Row& row) { return row["sequence"].integer(); });
  return rows;
}

}  // namespace

std::vector<Record> RecordStore::records_at(const std::string& project, const std::string& commit) const {
  std::vector<Record> records;
  database_.read([&](Connection& connection) {
    records.clear();
    for (const Row& row : record_rows_at(connection, project, commit, std::nullopt)) {
      records.push_back({.benchmark = row["benchmark"].text(),
                         .branch = row["branch"].optional_text(),
                         .commit = row["commit_id"].text(),
                         .model = {.id = row["model_id"].digest(), .name = row["model_name"].text()},
                         .content = row["content"].digest(),
                         .batch = row["batch_id"].optional_text()});
    }
  });
  for (const Record& record : records) {
    if (is_same_commit(record.commit, records.front().commit)) continue;
    throw Error(ErrorCode::invalid_request, "The commit {} may be {} or {}. Give more of its hash.", commit,
                records.front().commit, record.commit);
  }
  return records;
}

RecordedRun RecordStore::run_of(const std::string& batch_id) const {
  std::optional<Row> row;
  database_.read([&](Connection& connection) {
    row = connection.query_one("SELECT plan, suite FROM batches WHERE id = ?", {batch_id});
  });
  RecordedRun run{.entries = from_json_text<Batch>(row.value()["plan"].text()).entries};
  if (const auto suite = (*row)["suite"].optional_text()) run.suite = from_json_text<SuiteManifest>(*suite);
  return run;
}

std::vector<Digest> RecordStore::stored_models_with(const Digest& content) const {
  std::vector<Digest> models;
  database_.read([&](Connection& connection) {
    models.clear();
    for (const Row& row : connection.query(
             "SELECT id FROM model_contents JOIN models ON id = model_id WHERE content_id = ? ORDER BY id",
             {content})) {
      models.push_back(row["id"].digest());
    }
  });
  return models;
}

std::vector<RecordedBenchmark> RecordStore::recorded_benchmarks() const {
  std::vector<RecordedBenchmark> found;
  database_.read([&](Connection& connection) {
    found.clear();
    for (const Row& row : connection.query(R"sql(
        SELECT DISTINCT project, branch, benchmark FROM jobs
        WHERE is_record = 1 AND state NOT IN ('failed', 'canceled') LIMIT 100000)sql")) {
      found.push_back({.project = row["project"].text(),
                       .branch = row["branch"].optional_text(),
                       .benchmark = row["benchmark"].text()});
    }
  });
  return found;
}

bool add_record(Connection& connection, const std::string& job_id, const JobRequest& request,
                const ModelIdentity& model) {
  static const std::string select_content = fmt::format("SELECT {} AS content", sql_of_content("?1"));
  const JobContext& context = request.context;
  std::vector<Row> earlier = record_rows_at(connection, project_of(context), context.commit.value(),
                                            benchmark_of(context, model.name));
  std::erase_if(earlier, [&](const Row& row) { return row["branch"].optional_text() != context.branch; });
  const std::string content = connection.query(select_content, {model.id}).front()["content"].text();
  if (request.replace.value_or(false)) {
    for (const Row& row : earlier) {
      if (row["content"].text() == content) continue;
      // The replaced job keeps its result, but no longer represents the commit in the history.
      connection.execute("UPDATE jobs SET is_record = 0 WHERE id = ?", {row["id"]});
      connection.execute("DELETE FROM points WHERE job_id = ?", {row["id"]});
    }
  } else if (!earlier.empty() && earlier.front()["content"].text() != content) {
    return false;
  }
  connection.execute("UPDATE jobs SET is_record = 1 WHERE id = ?", {job_id});
  return true;
}

}  // namespace aneprof
