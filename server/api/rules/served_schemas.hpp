#pragma once

#include <string>

namespace aneprof {

// Both functions return a self-contained document, so that a client's validator has nothing more to fetch.

// The extension of `name` is optional: "job" and "job.json" both work.
std::string served_schema(const std::string& name);
std::string served_openapi();

}  // namespace aneprof
