#include "server/store/sql/migrations.hpp"

#include <array>

#include "server/store/sql/trait_sentences.hpp"

namespace aneprof {
namespace {

constexpr const char* tables_of_machines = R"sql(
-- `owner` is the id of its data folder, and `session` that of its daemon's run. `lease_until` and `seen_at` are
-- on the database's clock. `turn` is the latest that it has begun, and `typical_s` a moving average of its
-- jobs' running times.
CREATE TABLE machines (
  name        TEXT PRIMARY KEY,
  owner       TEXT NOT NULL,
  session     TEXT NOT NULL,
  description TEXT NOT NULL,
  seen_at     BIGINT NOT NULL,
  lease_until BIGINT NOT NULL,
  is_stopped  BIGINT NOT NULL DEFAULT 0,
  trouble     TEXT,
  turn        BIGINT,
  typical_s   DOUBLE PRECISION
);

-- When a daemon last looked for machines that were lost.
CREATE TABLE sweeps (swept_at BIGINT);
INSERT INTO sweeps VALUES (NULL);

-- A route is a hash of what a job needs. A machine can run the job if it offers all of that.
CREATE TABLE offers (
  machine TEXT NOT NULL REFERENCES machines (name) ON DELETE CASCADE,
  offer   TEXT NOT NULL,
  PRIMARY KEY (machine, offer)
);
CREATE TABLE needs (
  route TEXT NOT NULL,
  need  TEXT NOT NULL,
  PRIMARY KEY (route, need)
);

-- The machines that have run a benchmark's profiles, in order. `habit` is a hash of the project, the benchmark
-- and the route.
CREATE TABLE homes (
  habit   TEXT NOT NULL,
  place   BIGINT NOT NULL,
  route   TEXT NOT NULL,
  machine TEXT NOT NULL REFERENCES machines (name) ON DELETE CASCADE,
  PRIMARY KEY (habit, place)
);
)sql";

void migrate_to_6(Connection& connection) {
  connection.run_script(R"sql(
-- A record is a profile whose model can be a base. Of a benchmark's records for one branch and commit, the first
-- that has not failed or been canceled stands. Imports, which have no turn, and a branch's trials are no records.
ALTER TABLE jobs ADD COLUMN is_record BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN warnings TEXT;
UPDATE jobs SET is_record = 1
WHERE kind = 'profile' AND commit_id IS NOT NULL AND turn IS NOT NULL AND NOT EXISTS (
  SELECT 1 FROM batches WHERE batches.id = jobs.batch_id AND plan NOT LIKE '%"merge_base":null%');
CREATE INDEX jobs_that_record ON jobs (project, benchmark) WHERE is_record = 1;

-- The manifest of the suite that a batch recorded.
ALTER TABLE batches ADD COLUMN suite TEXT;

-- When a branch last had this model as a base.
ALTER TABLE models ADD COLUMN base_at BIGINT NOT NULL DEFAULT 0;

CREATE INDEX IF NOT EXISTS model_files_by_digest ON model_files (digest);

-- A row outlives its model, because the history does.
CREATE TABLE model_contents (
  model_id   TEXT PRIMARY KEY,
  content_id TEXT NOT NULL
);
CREATE INDEX models_by_content ON model_contents (content_id);

-- The name under which each token last sent a model.
CREATE TABLE model_names (
  model_id TEXT NOT NULL REFERENCES models (id) ON DELETE CASCADE,
  sender   TEXT NOT NULL,
  name     TEXT NOT NULL,
  PRIMARY KEY (model_id, sender)
);

-- The unrelated models and suites that use one name in one project. `name_key` is a hash of those two.
CREATE TABLE benchmark_owners (
  name_key TEXT NOT NULL,
  place    BIGINT NOT NULL,
  owner    TEXT NOT NULL,
  PRIMARY KEY (name_key, place)
);

-- While there is a row here, every request needs a token, even if the lab has none.
CREATE TABLE unconfirmed_restores (restored_at BIGINT NOT NULL);
ALTER TABLE tokens ADD COLUMN is_unconfirmed BIGINT NOT NULL DEFAULT 0;

ALTER TABLE machines ADD COLUMN obstacle TEXT;

ALTER TABLE points ADD COLUMN model_name TEXT NOT NULL DEFAULT '';
UPDATE points SET model_name = (SELECT model_name FROM jobs WHERE jobs.id = points.job_id);
CREATE INDEX points_by_model_id ON points (model_id, series, time, place);
CREATE INDEX points_by_model_name ON points (model_name, series, time, place);
CREATE INDEX jobs_by_model_id ON jobs (model_id, sequence);
CREATE INDEX jobs_by_model_name ON jobs (model_name, sequence);
)sql");
}

// Format 6 stores each need and offer as a sentence. Routes keep their ids, so that jobs keep their places in
// the queue and benchmarks keep their home machines.
void migrate_to_7(Connection& connection) {
  const std::vector<Row> offers = connection.query("SELECT machine, offer FROM offers");
  const std::vector<Row> needs = connection.query("SELECT route, need FROM needs");
  connection.run_script(R"sql(
DROP TABLE offers;
DROP TABLE needs;

-- A route is the id of a set of needs. A machine can run a job if it offers all that the job's route needs.
CREATE TABLE offers (
  machine TEXT NOT NULL REFERENCES machines (name) ON DELETE CASCADE,
  kind    TEXT NOT NULL,
  value   TEXT NOT NULL,
  PRIMARY KEY (machine, kind, value)
);
CREATE TABLE needs (
  route TEXT NOT NULL,
  kind  TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (route, kind, value)
);

ALTER TABLE homes RENAME COLUMN habit TO affinity_key;
ALTER TABLE jobs RENAME COLUMN habit TO affinity_key;
ALTER TABLE jobs RENAME COLUMN turn TO round;
ALTER TABLE machines RENAME COLUMN turn TO round;
ALTER TABLE queue RENAME COLUMN turn TO round;
)sql");
  for (const Row& row : offers) {
    const auto [kind, value] = trait_of_sentence(row["offer"].text());
    connection.execute("INSERT INTO offers VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                       {row["machine"], kind, value});
  }
  for (const Row& row : needs) {
    const auto [kind, value] = trait_of_sentence(row["need"].text());
    connection.execute("INSERT INTO needs VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                       {row["route"], kind, value});
  }
}

void migrate_to_8(Connection& connection) {
  connection.run_script(R"sql(
-- The one line that says how two models differ, by their content ids. A row outlives both, as the history does.
CREATE TABLE diff_summaries (
  base_content TEXT NOT NULL,
  content      TEXT NOT NULL,
  summary      TEXT NOT NULL,
  PRIMARY KEY (base_content, content)
);
)sql");
}

void migrate_to_9(Connection& connection) {
  connection.run_script(R"sql(
-- The value that a daemon of this lab was last given for each setting of retention, by its flag.
CREATE TABLE retention_settings (
  flag  TEXT PRIMARY KEY,
  value DOUBLE PRECISION NOT NULL
);
)sql");
}

// A released migration is never edited. A change of format is a new entry.
constexpr std::array migrations = {migrate_to_6, migrate_to_7, migrate_to_8, migrate_to_9};

}  // namespace

std::int64_t current_format() {
  return baseline_format + std::ssize(migrations);
}

void complete_baseline(Connection& connection) {
  connection.run_script(tables_of_machines);
  connection.set_format(baseline_format);
}

void migrate(Connection& connection) {
  for (std::int64_t format = connection.format(); format < current_format(); ++format) {
    migrations.at(format - baseline_format)(connection);
    connection.set_format(format + 1);
  }
}

}  // namespace aneprof
