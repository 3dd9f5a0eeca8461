#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/documents/history/history.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// A double's figures must never be taken for the engine's, wherever they go.
constexpr std::string_view test_double_suffix = "_test_double";

// Those that were measured.
std::map<Metric, double> metrics_of(const Measurement& measurement, const JobResult& result);

// The series that a measurement belongs to, but for the metric, with its one point, but for the value.
Series series_of(const Job& job, const JobResult& result, const Measurement& measurement);

// A series of one point for each metric of each measurement that is `ok`.
std::vector<Series> history_points(const Job& job, const JobResult& result);

}  // namespace aneprof
