#pragma once

#include <string>

#include "core/documents/history/imported_result.hpp"
#include "core/documents/lab/queries.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Both functions return a finished job with its history points, and throw if the figures are inconsistent.
NewJob job_of_result(const ImportedResult& imported, const std::string& format, const ImportQuery& given);
// A profile from another daemon keeps its whole result.
NewJob job_of_document(Job job, const ImportQuery& given);

}  // namespace aneprof
