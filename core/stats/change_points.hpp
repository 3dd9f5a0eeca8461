#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/history.hpp"

namespace aneprof {

// A job's share of ops on the Neural Engine, with the series' setting.
using AnePercentOfJob = std::function<std::optional<double>(const std::string& job)>;

// Oldest first, without ids or marks. The points of one commit count as one, whenever they arrived.
std::vector<ChangePoint> find_change_points(const Series& series, const AnePercentOfJob& ane_percent_of);

}  // namespace aneprof
