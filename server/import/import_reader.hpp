#pragma once

#include <string_view>
#include <vector>

#include "core/documents/queries.hpp"
#include "server/queue/limits.hpp"
#include "server/store/job_writer.hpp"

namespace aneprof {

class SchemaLibrary;

struct ImportedFile {
  std::vector<NewJob> jobs;
  std::vector<std::string> warnings;
};

// Tells the format from the content. Throws at the first row that is at fault, and names it.
ImportedFile read_import(std::string_view file, const ImportQuery& given, const Limits& limits,
                         const SchemaLibrary& schemas);

}  // namespace aneprof
