#pragma once

#include <string_view>
#include <vector>

#include "core/documents/lab/queries.hpp"
#include "server/runtime/limits.hpp"
#include "server/store/imports/imported_results.hpp"

namespace aneprof {

class SchemaLibrary;

struct ImportedFile {
  ImportedResults results;
  std::vector<std::string> warnings;
};

// Detects the format from the content. Throws at the first faulty row, and names that row. `give_way` is
// called before each row.
ImportedFile read_import(std::string_view file, const ImportQuery& given, const Limits& limits,
                         const SchemaLibrary& schemas, const std::function<void()>& give_way);

}  // namespace aneprof
