#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/store/imports/known_points.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// The results of one import. Each job is made when it is wanted, because all at once would take many times
// the memory of their file.
struct ImportedResults {
  std::size_t count = 0;
  // It has ended.
  std::function<NewJob(std::size_t index)> job_at;
  SoughtPoints points;
};

struct StoredResult {
  std::string job_id;
  // Nothing if the history had the result already, in that job.
  std::optional<Timestamp> added_at;
};

// Adds all of the results, or none. They need no room in the queue. `give_way` is called before each.
std::vector<StoredResult> add_imported(Database& database, const ImportedResults& results,
                                       const std::function<void()>& give_way);

// What JobReader would give for a job that was just added. Reading each back would take a third of an
// import's time.
Job summary_of_added(NewJob job, const StoredResult& stored);

}  // namespace aneprof
