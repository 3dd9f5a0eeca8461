#pragma once

#include <string>

namespace aneprof {

// Each is one self-contained document, so that a client's validator has nothing more to fetch.

// Takes "job" or "job.json".
std::string served_schema(const std::string& name);
std::string served_openapi();

}  // namespace aneprof
