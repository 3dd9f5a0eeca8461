#include "core/json/json_writing.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace aneprof::json_mapping {

void write_string(std::string_view text, std::string& out) {
  if (std::ranges::all_of(text, [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
      })) {
    out.append(1, '"').append(text).append(1, '"');
    return;
  }
  // Names from a model and a worker's output need not be UTF-8.
  out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void write_real(double number, std::string& out) {
  out += nlohmann::json(number).dump();
}

}  // namespace aneprof::json_mapping
