#include "server/store/sql/migrations.hpp"

#include <array>

namespace aneprof {
namespace {

// Times are microseconds since 1970. A column that holds a document holds its JSON, as the API serves it.
constexpr const char* migration_1 = R"sql(
CREATE TABLE models (
  id               TEXT PRIMARY KEY,
  name             TEXT NOT NULL,
  analyser_version INTEGER NOT NULL,
  description      TEXT NOT NULL
);

CREATE TABLE model_files (
  model_id TEXT NOT NULL REFERENCES models (id),
  path     TEXT NOT NULL,
  digest   TEXT NOT NULL,
  PRIMARY KEY (model_id, path)
);

-- A cache. The default function is ''.
CREATE TABLE predictions (
  model_id         TEXT NOT NULL REFERENCES models (id),
  chip             TEXT NOT NULL,
  function_name    TEXT NOT NULL,
  analyser_version INTEGER NOT NULL,
  fallback         TEXT NOT NULL,
  PRIMARY KEY (model_id, chip, function_name)
);

-- The plan is the batch without its jobs.
CREATE TABLE batches (
  id              TEXT PRIMARY KEY,
  idempotency_key TEXT UNIQUE,
  request_digest  TEXT,
  plan            TEXT NOT NULL
);

CREATE TABLE jobs (
  sequence         INTEGER PRIMARY KEY AUTOINCREMENT,
  id               TEXT NOT NULL UNIQUE,
  kind             TEXT NOT NULL,
  state            TEXT NOT NULL,
  attempt          INTEGER NOT NULL DEFAULT 0,
  interruptions    INTEGER NOT NULL DEFAULT 0,
  cancel_requested INTEGER NOT NULL DEFAULT 0,
  created_at       INTEGER NOT NULL,
  started_at       INTEGER,
  finished_at      INTEGER,
  model_id         TEXT NOT NULL,
  model_name       TEXT NOT NULL,
  project          TEXT NOT NULL,
  benchmark        TEXT NOT NULL,
  branch           TEXT,
  commit_id        TEXT,
  batch_id         TEXT REFERENCES batches (id),
  idempotency_key  TEXT UNIQUE,
  request_digest   TEXT,
  request          TEXT NOT NULL,
  progress         TEXT,
  error            TEXT
);
CREATE INDEX jobs_by_state ON jobs (state, sequence);
CREATE INDEX jobs_by_benchmark ON jobs (benchmark, sequence);
CREATE INDEX jobs_by_commit ON jobs (commit_id, sequence);
CREATE INDEX jobs_by_batch ON jobs (batch_id, state) WHERE batch_id IS NOT NULL;

-- The summary leaves out the ops and the samples, so that a list of jobs need not read them.
CREATE TABLE results (
  job_id   TEXT PRIMARY KEY REFERENCES jobs (id),
  summary  TEXT NOT NULL,
  complete TEXT NOT NULL
);

CREATE TABLE events (
  job_id TEXT NOT NULL REFERENCES jobs (id),
  number INTEGER NOT NULL,
  event  TEXT NOT NULL,
  PRIMARY KEY (job_id, number)
);

-- No function or branch is '', because a unique constraint takes any two nulls as different.
CREATE TABLE series (
  sequence       INTEGER PRIMARY KEY AUTOINCREMENT,
  metric         TEXT NOT NULL,
  project        TEXT NOT NULL,
  benchmark      TEXT NOT NULL,
  engine         TEXT NOT NULL,
  engine_options TEXT NOT NULL,
  compute_units  TEXT NOT NULL,
  function_name  TEXT NOT NULL,
  shapes         TEXT NOT NULL,
  machine        TEXT NOT NULL,
  branch         TEXT NOT NULL,
  UNIQUE (metric, project, benchmark, engine, engine_options, compute_units, function_name, shapes, machine,
          branch)
);

CREATE TABLE points (
  sequence INTEGER PRIMARY KEY AUTOINCREMENT,
  series   INTEGER NOT NULL REFERENCES series (sequence),
  job_id   TEXT NOT NULL REFERENCES jobs (id),
  time     INTEGER NOT NULL,
  value    REAL NOT NULL,
  os_build TEXT NOT NULL,
  suspect  INTEGER NOT NULL
);
CREATE INDEX points_by_time ON points (series, time, sequence);
CREATE INDEX points_by_job ON points (job_id);

-- Change points are found anew on each read. `revision` is the commit, or the job of a point without one.
CREATE TABLE change_marks (
  series   INTEGER NOT NULL REFERENCES series (sequence),
  revision TEXT NOT NULL,
  mark     TEXT NOT NULL,
  PRIMARY KEY (series, revision)
);
)sql";

constexpr const char* migration_2 = R"sql(
-- Only the token's hash is kept.
CREATE TABLE tokens (
  id         TEXT PRIMARY KEY,
  name       TEXT NOT NULL,
  scope      TEXT NOT NULL,
  digest     TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  revoked_at INTEGER
);
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked_at IS NULL;

-- One row. It tells a backup of this database from one of another.
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity (id) VALUES (LOWER(HEX(RANDOMBLOB(16))));

-- One row. `turn` is the latest that has begun, and `typical_s` a moving average of jobs' running times.
CREATE TABLE queue (
  state     TEXT NOT NULL,
  turn      INTEGER NOT NULL,
  typical_s REAL
);
INSERT INTO queue (state, turn) VALUES ('open', 0);

-- A job that needed no machine has no lane and no turn. `detail_bytes` is set when a job ends, and becomes 0
-- when its ops, samples and events are removed.
ALTER TABLE jobs ADD COLUMN submitter TEXT;
ALTER TABLE jobs ADD COLUMN lane TEXT;
ALTER TABLE jobs ADD COLUMN turn INTEGER;
ALTER TABLE jobs ADD COLUMN expected_s REAL;
ALTER TABLE jobs ADD COLUMN supersede_key TEXT;
ALTER TABLE jobs ADD COLUMN superseded_by TEXT;
ALTER TABLE jobs ADD COLUMN detail_bytes INTEGER;
UPDATE jobs SET lane = 'earlier', turn = 0 WHERE state IN ('queued', 'running');
UPDATE jobs SET detail_bytes =
  COALESCE((SELECT OCTET_LENGTH(complete) FROM results WHERE job_id = jobs.id), 0) +
  COALESCE((SELECT SUM(OCTET_LENGTH(event)) FROM events WHERE job_id = jobs.id), 0)
WHERE state NOT IN ('queued', 'running');
CREATE INDEX jobs_in_turn ON jobs (state, turn, sequence, expected_s);
CREATE INDEX jobs_by_lane ON jobs (lane, turn) WHERE state != 'canceled';
CREATE INDEX jobs_that_ran ON jobs (benchmark, project, kind, sequence) WHERE turn IS NOT NULL;
CREATE INDEX jobs_by_supersede_key ON jobs (supersede_key, state) WHERE supersede_key IS NOT NULL;
CREATE INDEX jobs_with_details ON jobs (finished_at, detail_bytes) WHERE detail_bytes > 0;

ALTER TABLE models ADD COLUMN used_at INTEGER NOT NULL DEFAULT 0;
UPDATE models SET used_at = UNIXEPOCH() * 1000000;
)sql";

constexpr const char* migration_3 = R"sql(
ALTER TABLE points ADD COLUMN low REAL;
ALTER TABLE points ADD COLUMN high REAL;
ALTER TABLE points ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;
UPDATE points SET imported = 1
WHERE job_id IN (SELECT job_id FROM results WHERE summary -> '$.imported' IS NOT NULL);
)sql";

// A series lies in one stretch of the file, and is read without its jobs. `place` orders points of one time.
constexpr const char* migration_4 = R"sql(
ALTER TABLE points RENAME TO scattered_points;
CREATE TABLE points (
  series    INTEGER NOT NULL REFERENCES series (sequence),
  time      INTEGER NOT NULL,
  place     INTEGER NOT NULL,
  job_id    TEXT NOT NULL REFERENCES jobs (id),
  commit_id TEXT,
  model_id  TEXT NOT NULL,
  value     REAL NOT NULL,
  low       REAL,
  high      REAL,
  os_build  TEXT NOT NULL,
  suspect   INTEGER NOT NULL,
  imported  INTEGER NOT NULL,
  PRIMARY KEY (series, time, place)
) WITHOUT ROWID;
INSERT INTO points
SELECT series, time, old.sequence, job_id, commit_id, model_id, value, low, high, os_build, suspect, imported
FROM scattered_points AS old JOIN jobs ON jobs.id = job_id;
DROP TABLE scattered_points;
CREATE INDEX points_by_job ON points (job_id);
)sql";

// From here on, both databases run each migration. PostgreSQL starts at format 4, in postgres/schema.cpp.
constexpr const char* migration_5 = R"sql(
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

ALTER TABLE jobs ADD COLUMN machine TEXT;
ALTER TABLE jobs ADD COLUMN route TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN habit TEXT;
ALTER TABLE jobs ADD COLUMN waits_for_home BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX jobs_by_machine ON jobs (machine) WHERE state = 'running';
)sql";

constexpr const char* migration_6 = R"sql(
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
)sql";

// A released migration is never edited. A change of format is a new entry.
constexpr std::array migrations = {migration_1, migration_2, migration_3,
                                   migration_4, migration_5, migration_6};

}  // namespace

std::int64_t current_format() {
  return std::ssize(migrations);
}

void migrate(Connection& connection) {
  for (std::int64_t index = connection.format(); index < current_format(); ++index) {
    connection.run_script(migrations.at(index));
    connection.set_format(index + 1);
  }
}

}  // namespace aneprof
