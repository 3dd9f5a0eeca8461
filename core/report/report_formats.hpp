#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/documents/batch.hpp"

namespace aneprof {

struct ReportFormat {
  std::string_view name;
  std::string_view content_type;
  std::string (*render)(const Batch&);
};

std::vector<std::string> report_format_names();

// Throws with a suggestion if no format has that name.
const ReportFormat& report_format(std::string_view name);

}  // namespace aneprof
