#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/history.hpp"

namespace aneprof {

// What is looked up only for the two points around a change.
struct PointFacts {
  // The job's share of ops on the Neural Engine, with the series' setting.
  std::optional<double> ane_percent;
  // The model's content id, or its id where that is not known.
  Digest content;
};
using FactsOfPoint = std::function<PointFacts(const HistoryPoint&)>;

// Oldest first, without ids or marks. The points of one commit count as one, whenever they arrived.
std::vector<ChangePoint> find_change_points(const Series& series, const FactsOfPoint& facts_of);

}  // namespace aneprof
