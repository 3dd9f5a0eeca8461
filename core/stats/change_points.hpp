#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/history.hpp"

namespace aneprof {

// These facts are looked up only for the two points around a change.
struct PointFacts {
  // This is the job's share of ops on the Neural Engine, with the series' compute units.
  std::optional<double> ane_percent;
  // This is the model's content id, or its model id if the content id is unknown.
  Digest content;
};
using FactsOfPoint = std::function<PointFacts(const HistoryPoint&)>;

// Returns the change points oldest first, without ids or marks. The points of one commit count as a single
// point, whenever they arrived.
std::vector<ChangePoint> find_change_points(const Series& series, const FactsOfPoint& facts_of);

}  // namespace aneprof
