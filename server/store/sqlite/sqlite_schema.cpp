#include "server/store/sqlite/sqlite_schema.hpp"

#include "server/store/sql/migrations.hpp"

namespace aneprof {
namespace {

// Times are microseconds since 1970. A column that holds a document holds its JSON, as the API serves it.
// sql/migrations.cpp has the rest of the baseline, and each change since.
constexpr const char* sqlite_tables = R"sql(
CREATE TABLE models (
  id               TEXT PRIMARY KEY,
  name             TEXT NOT NULL,
  analyser_version INTEGER NOT NULL,
  description      TEXT NOT NULL,
  used_at          INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE model_files (
  model_id TEXT NOT NULL REFERENCES models (id),
  path     TEXT NOT NULL,
  digest   TEXT NOT NULL,
  PRIMARY KEY (model_id, path)
);

-- This table is a cache. The default function is stored as ''.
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

-- A job that needed no machine has no lane and no turn. `detail_bytes` is set when a job ends, and becomes 0
-- when its ops, samples and events are removed.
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
  error            TEXT,
  submitter        TEXT,
  lane             TEXT,
  turn             INTEGER,
  expected_s       REAL,
  supersede_key    TEXT,
  superseded_by    TEXT,
  detail_bytes     INTEGER,
  machine          TEXT,
  route            TEXT NOT NULL DEFAULT '',
  habit            TEXT,
  waits_for_home   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_state ON jobs (state, sequence);
CREATE INDEX jobs_by_benchmark ON jobs (benchmark, sequence);
CREATE INDEX jobs_by_commit ON jobs (commit_id, sequence);
CREATE INDEX jobs_by_batch ON jobs (batch_id, state) WHERE batch_id IS NOT NULL;
CREATE INDEX jobs_in_turn ON jobs (state, turn, sequence, expected_s);
CREATE INDEX jobs_by_lane ON jobs (lane, turn) WHERE state != 'canceled';
CREATE INDEX jobs_that_ran ON jobs (benchmark, project, kind, sequence) WHERE turn IS NOT NULL;
CREATE INDEX jobs_by_supersede_key ON jobs (supersede_key, state) WHERE supersede_key IS NOT NULL;
CREATE INDEX jobs_with_details ON jobs (finished_at, detail_bytes) WHERE detail_bytes > 0;
CREATE UNIQUE INDEX jobs_by_machine ON jobs (machine) WHERE state = 'running';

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

-- A series lies in one stretch of the file, and is read without its jobs. `place` orders points of one time.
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
CREATE INDEX points_by_job ON points (job_id);

-- Change points are found anew on each read. `revision` is the commit, or the job of a point without one.
CREATE TABLE change_marks (
  series   INTEGER NOT NULL REFERENCES series (sequence),
  revision TEXT NOT NULL,
  mark     TEXT NOT NULL,
  PRIMARY KEY (series, revision)
);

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

-- The only row tells a backup of this database from one of another.
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity (id) VALUES (LOWER(HEX(RANDOMBLOB(16))));

-- In the only row, `turn` is the latest round that has begun, and `typical_s` a moving average of jobs' running times.
CREATE TABLE queue (
  state     TEXT NOT NULL,
  turn      INTEGER NOT NULL,
  typical_s REAL
);
INSERT INTO queue (state, turn) VALUES ('open', 0);
)sql";

}  // namespace

void create_sqlite_tables(Connection& connection) {
  connection.run_script(sqlite_tables);
  complete_baseline(connection);
}

}  // namespace aneprof
