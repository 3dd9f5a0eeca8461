#pragma once

#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/history/history.hpp"

namespace aneprof {

// A row for each measurement that is `ok`.
std::string batch_csv(const Batch& batch);
// A row for each point. The series are of `metric`.
std::string history_csv(const std::vector<Series>& history, Metric metric);

// One series' part of that, without the header.
std::string series_csv_rows(const Series& series);

}  // namespace aneprof
