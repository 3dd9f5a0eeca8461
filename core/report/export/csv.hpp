#pragma once

#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/history/history.hpp"

namespace aneprof {

// Renders a row for each measurement that is `ok`.
std::string batch_csv(const Batch& batch);
// Renders a row for each point. Every series must be of `metric`.
std::string history_csv(const std::vector<Series>& history, Metric metric);

// Renders the rows that history_csv() gives for one series, without the header.
std::string series_csv_rows(const Series& series);

}  // namespace aneprof
