#include "server/store/retention_store.hpp"

#include "core/json/json_text.hpp"
#include "server/store/jobs/job_reader.hpp"

namespace aneprof {
namespace {

// This limit keeps each transaction short, because other writers wait for it.
constexpr int jobs_in_a_transaction = 200;

}  // namespace

std::map<std::string, double> RetentionStore::settings() const {
  std::map<std::string, double> settings;
  database_.read([&](Connection& connection) {
    for (const Row& row : connection.query("SELECT flag, value FROM retention_settings")) {
      settings[row["flag"].text()] = row["value"].real();
    }
  });
  return settings;
}

void RetentionStore::note_settings(const std::map<std::string, double>& settings) {
  database_.write([&](Connection& connection) {
    for (const auto& [flag, value] : settings) {
      connection.execute(R"sql(
        INSERT INTO retention_settings (flag, value) VALUES (?, ?)
        ON CONFLICT (flag) DO UPDATE SET value = excluded.value)sql",
                         {flag, value});
    }
  });
}

std::map<Digest, ModelUse> RetentionStore::models() const {
  std::map<Digest, ModelUse> models;
  database_.read([&](Connection& connection) {
    for (const Row& row : connection.query(
             "SELECT id, used_at, base_at, digest FROM models JOIN model_files ON model_id = id")) {
      ModelUse& model = models[row["id"].digest()];
      model.used_at = row["used_at"].time();
      model.base_at = row["base_at"].time();
      model.files.insert(row["digest"].digest());
    }
  });
  return models;
}

bool RetentionStore::is_part_of_a_model(const Digest& file) const {
  bool found = false;
  database_.read([&](Connection& connection) {
    found = connection.query_one("SELECT 1 FROM model_files WHERE digest = ? LIMIT 1", {file}).has_value();
  });
  return found;
}

std::set<Digest> RetentionStore::needed_by_the_queue() const {
  std::set<Digest> needed;
  database_.read([&](Connection& connection) {
    for (const Row& row :
         connection.query("SELECT model_id, request FROM jobs WHERE state IN ('queued', 'running')")) {
      const auto request = from_json_text<JobRequest>(row["request"].text());
      needed.insert(row["model_id"].digest());
      std::ranges::copy(other_models_of(request), std::inserter(needed, needed.end()));
      for (const auto& [name, file] : tensor_files_of(request)) {
        needed.insert(file);
      }
    }
  });
  return needed;
}

std::set<Digest> RetentionStore::recent_records(const std::vector<std::string>& main_branches,
                                                std::int64_t commits) const {
  std::string is_kept = "batch_id IS NOT NULL";
  SqlValues parameters;
  for (const std::string& branch : main_branches) {
    is_kept += " OR branch = ?";
    parameters.emplace_back(branch);
  }
  parameters.emplace_back(commits);
  std::set<Digest> models;
  database_.read([&](Connection& connection) {
    for (const Row& row : connection.query(fmt::format(R"sql(
        WITH recorded AS (
          SELECT project, benchmark, branch, jobs.commit_id, jobs.model_id,
                 MAX(MAX(points.time)) OVER (PARTITION BY project, benchmark, branch, jobs.commit_id) AS time
          FROM jobs JOIN models ON models.id = jobs.model_id JOIN points ON job_id = jobs.id
          WHERE is_record = 1 AND branch IS NOT NULL AND ({})
          GROUP BY project, benchmark, branch, jobs.commit_id, jobs.model_id),
        ranked AS (
          SELECT model_id,
                 DENSE_RANK() OVER (PARTITION BY project, benchmark, branch ORDER BY time DESC, commit_id) AS age
          FROM recorded)
        SELECT DISTINCT model_id FROM ranked WHERE age <= ?)sql",
                                                       is_kept),
                                           parameters)) {
      models.insert(row["model_id"].digest());
    }
  });
  return models;
}

bool RetentionStore::remove_model(const Digest& id, Timestamp used_at) {
  bool is_unused = false;
  database_.write([&](Connection& connection) {
    is_unused = !connection.query_one("SELECT 1 FROM models WHERE id = ? AND used_at != ?", {id, used_at});
    if (!is_unused) return;
    connection.execute("DELETE FROM predictions WHERE model_id = ?", {id});
    connection.execute("DELETE FROM model_files WHERE model_id = ?", {id});
    connection.execute("DELETE FROM models WHERE id = ?", {id});
  });
  return is_unused;
}

void RetentionStore::remove_job(const std::string& id) {
  database_.write([&](Connection& connection) {
    if (!has_ended(find_job_row(connection, id)["state"].enumerator<JobState>()))
      throw Error(ErrorCode::conflict, "Job {} has not ended. Cancel it first.", id);
    connection.execute("DELETE FROM points WHERE job_id = ?", {id});
    connection.execute("DELETE FROM events WHERE job_id = ?", {id});
    connection.execute("DELETE FROM results WHERE job_id = ?", {id});
    connection.execute("DELETE FROM jobs WHERE id = ?", {id});
  });
}

std::int64_t RetentionStore::detail_bytes() const {
  std::int64_t total = 0;
  database_.read([&](Connection& connection) {
    total = connection
                .query(
                    R"sql(
        SELECT CAST(COALESCE(SUM(detail_bytes), 0) AS BIGINT) AS total FROM jobs
        WHERE detail_bytes > 0)sql")
                .front()["total"]
                .integer();
  });
  return total;
}

std::vector<std::int64_t> RetentionStore::remove_some_details(Timestamp ended_before,
                                                              std::int64_t wanted_bytes) {
  std::vector<std::int64_t> sizes;
  database_.write([&](Connection& connection) {
    sizes.clear();
    std::int64_t left = wanted_bytes;
    for (const Row& job : connection.query(R"sql(
        SELECT id, detail_bytes FROM jobs WHERE detail_bytes > 0 AND finished_at < ?
        ORDER BY finished_at LIMIT ?)sql",
                                           {ended_before, jobs_in_a_transaction})) {
      if (left <= 0) break;
      connection.execute("DELETE FROM events WHERE job_id = ?", {job["id"]});
      connection.execute("UPDATE results SET complete = '' WHERE job_id = ?", {job["id"]});
      connection.execute("UPDATE jobs SET detail_bytes = 0 WHERE id = ?", {job["id"]});
      left -= sizes.emplace_back(job["detail_bytes"].integer());
    }
  });
  return sizes;
}

}  // namespace aneprof
