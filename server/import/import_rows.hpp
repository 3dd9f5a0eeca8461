#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Receives one result, shaped as in schemas/imported-result.json, and its place in the file, such as "Line
// 12".
using RowSink = std::function<void(const std::string& place, nlohmann::json result)>;

// Returns `json`, or throws if its parsed tree would take too much memory. No real result in a file within
// the size limit is that large.
std::string_view within_the_limit_of_values(std::string_view json);

// Each reader throws an Error that names the place of any input that does not fit its format. Before any row
// is taken, `count` is called with the running number of rows, and may throw to refuse them.
void read_csv_rows(std::string_view text, const std::function<void(std::int64_t)>& count, const RowSink& take,
                   std::vector<std::string>& warnings);
void read_coreml_cli_rows(const nlohmann::json& document, const RowSink& take);
void read_xcode_report(const nlohmann::json& report, const RowSink& take);
// `rows` must be valid JSON.
void read_google_benchmark_rows(std::string_view rows, const nlohmann::json& context, const RowSink& take);

// Turns each NaN, Infinity and -Infinity that stands outside a string into null.
std::string with_null_for_non_finite(std::string_view text);

}  // namespace aneprof
