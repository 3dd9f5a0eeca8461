#include "core/documents/batch.hpp"

#include <fmt/format.h>

#include <utility>

namespace aneprof {

std::vector<EntryWithJob> entries_with_jobs(const Batch& batch) {
  std::vector<EntryWithJob> pairs;
  pairs.reserve(batch.entries.size());
  std::size_t next = 0;
  for (const BatchEntry& entry : batch.entries) {
    pairs.push_back({.entry = entry, .job = entry.job ? &batch.jobs.at(next++) : nullptr});
  }
  return pairs;
}

std::string title_of(const BatchEntry& entry) {
  return entry.benchmark + (entry.engine ? " with " + *entry.engine : "") +
         (entry.chip ? " on " + *entry.chip : "");
}

}  // namespace aneprof
