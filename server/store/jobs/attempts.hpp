#pragma once

#include <optional>
#include <string>

#include "core/documents/history/job_outcome.hpp"
#include "server/store/jobs/machine_store.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Makes one machine's changes to jobs, each in one transaction with its event. A call that takes a claimed
// job does nothing unless that attempt is still the running one.
class Attempts {
 public:
  Attempts(Database& database, MachineSession session) : database_(database), session_(std::move(session)) {}

  bool has_jobs_to_start() const;
  // Claims the first queued job that this machine may take. Returns null if the machine's lease has expired.
  std::optional<Job> claim_next();
  // Returns false once the job was canceled, or taken from this machine.
  bool is_still_wanted(const Job& claimed) const;
  void record_progress(const Job& claimed, const Progress& progress);
  // Returns whether the outcome was stored.
  bool finish(const Job& claimed, const JobOutcome& outcome);

  // These two act on any job that this machine has claimed. A job that is put back keeps its place in the
  // queue, and is not counted as interrupted.
  void put_back();
  void recover_interrupted();

 private:
  Database& database_;
  MachineSession session_;
};

// The statement's parameters are the machine's name, its session id, and the time.
const std::string& claim_statement();

}  // namespace aneprof
