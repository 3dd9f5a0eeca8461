#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Takes one result, as schemas/imported-result.json has it, and where the file has it: "Line 12".
using RowSink = std::function<void(const std::string& place, nlohmann::json result)>;

// Throws for JSON whose tree would take too much memory. No real result of a file within its limit does.
std::string_view within_the_limit_of_values(std::string_view json);

// Each throws an Error that names the place, for what does not fit its format.
// `count` hears how many rows there are at least, before any is taken, and may refuse them.
void read_csv_rows(std::string_view text, const std::function<void(std::int64_t)>& count, const RowSink& take,
                   std::vector<std::string>& warnings);
void read_coreml_cli_rows(const nlohmann::json& document, const RowSink& take);
// `rows` is valid JSON.
void read_google_benchmark_rows(std::string_view rows, const nlohmann::json& context, const RowSink& take);

// Turns each NaN, Infinity and -Infinity that stands outside a string into null.
std::string with_null_for_non_finite(std::string_view text);

}  // namespace aneprof
