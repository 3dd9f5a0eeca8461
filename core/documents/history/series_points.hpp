#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/documents/history/history.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// This suffix on an engine's name keeps a test double's figures from being mistaken for the real engine's.
constexpr std::string_view test_double_suffix = "_test_double";

// Returns only the metrics that were measured.
std::map<Metric, double> metrics_of(const Measurement& measurement, const JobResult& result);

// Returns the measurement's series with a single point. The caller fills in the metric and the point's value.
Series series_of(const Job& job, const JobResult& result, const Measurement& measurement);

// Returns a one-point series for each metric of each measurement that is `ok`.
std::vector<Series> history_points(const Job& job, const JobResult& result);

}  // namespace aneprof
