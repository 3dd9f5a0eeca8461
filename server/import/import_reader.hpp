#pragma once

#include <string_view>
#include <vector>

#include "core/documents/queries.hpp"
#include "server/queue/limits.hpp"
#include "server/store/job_writer.hpp"

namespace aneprof {

class SchemaLibrary;

// Tells the format from the content. Throws at the first row that is at fault, and names it.
std::vector<NewJob> read_import(std::string_view file, const ImportQuery& given, const Limits& limits,
                                const SchemaLibrary& schemas);

}  // namespace aneprof
