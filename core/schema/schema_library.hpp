#pragma once

#include <nlohmann/json.hpp>

#include <map>
#include <string>

namespace aneprof {

// The files of schemas/, parsed. Every $ref in them is made to name its file.
class SchemaLibrary {
 public:
  SchemaLibrary();

  // Takes "job.json" or "common.json#/$defs/label".
  const nlohmann::json& resolve(const std::string& reference) const;
  // The schema that a $ref leads to, or else `schema` itself.
  const nlohmann::json& follow(const nlohmann::json& schema) const;

 private:
  std::map<std::string, nlohmann::json> files_;
};

}  // namespace aneprof
