#pragma once

#include <nlohmann/json.hpp>

#include <map>
#include <string>

namespace aneprof {

// Holds the parsed files of schemas/. Every $ref in them is rewritten to include its file's name.
class SchemaLibrary {
 public:
  SchemaLibrary();

  // Takes "job.json" or "common.json#/$defs/label".
  const nlohmann::json& resolve(const std::string& reference) const;
  // Returns the target of the schema's $ref, or `schema` itself if it has no $ref.
  const nlohmann::json& follow(const nlohmann::json& schema) const;

 private:
  std::map<std::string, nlohmann::json> files_;
};

}  // namespace aneprof
