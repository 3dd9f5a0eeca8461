#include "core/schema/schema_library.hpp"

#include "schemas/schema_files.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

void qualify_references(Json& node, const std::string& file) {
  if (!node.is_structured()) return;
  if (const auto found = node.find("$ref"); found != node.end()) {
    auto& reference = found->get_ref<std::string&>();
    if (reference.starts_with('#')) reference.insert(0, file);
  }
  for (Json& child : node) {
    qualify_references(child, file);
  }
}

}  // namespace

SchemaLibrary::SchemaLibrary() {
  for (const auto& [file, text] : schema_files()) {
    qualify_references(files_[file] = Json::parse(text), file);
  }
}

const Json& SchemaLibrary::resolve(const std::string& reference) const {
  const std::size_t mark = reference.find('#');
  const Json& file = files_.at(reference.substr(0, mark));
  return mark == std::string::npos ? file : file.at(Json::json_pointer(reference.substr(mark + 1)));
}

const Json& SchemaLibrary::follow(const Json& schema) const {
  return schema.contains("$ref") ? resolve(schema["$ref"]) : schema;
}

}  // namespace aneprof
