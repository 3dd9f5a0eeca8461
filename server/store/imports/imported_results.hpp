#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/store/imports/known_points.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Holds the results of one import. Each job is built on demand, because building all at once would take many
// times as much memory as their file.
struct ImportedResults {
  std::size_t count = 0;
  // Returns a job that has already ended, so its `outcome` is set.
  std::function<NewJob(std::size_t index)> job_at;
  SoughtPoints points;
};

struct StoredResult {
  std::string job_id;
  // The time is null if the history already had the result. `job_id` then names the job that has it.
  std::optional<Timestamp> added_at;
};

// Adds all of the results, or none. They need no room in the queue. `give_way` is called before each result.
std::vector<StoredResult> add_imported(Database& database, const ImportedResults& results,
                                       const std::function<void()>& give_way);

// Returns what JobReader would for a job that was just added. Reading each job back would take a third of an
// import's time.
Job summary_of_added(NewJob job, const StoredResult& stored);

}  // namespace aneprof
