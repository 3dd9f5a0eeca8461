#include "server/api/rules/served_schemas.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>

#include "core/schema/field_notes.hpp"
#include "core/text/suggestion.hpp"
#include "core/values/error.hpp"
#include "schemas/schema_files.hpp"

namespace aneprof {
namespace {

// People read the served schemas, so the fields keep their order.
using OrderedJson = nlohmann::ordered_json;

std::string stem_of(const std::string& file) {
  return std::filesystem::path(file).stem();
}

// Copies every file that a document refers to into it, under the JSON pointer `home`.
class Bundler {
 public:
  Bundler(std::string root_file, std::string home)
      : root_file_(std::move(root_file)), home_(std::move(home)) {}

  std::string bundle() {
    OrderedJson root = load(root_file_);
    for (auto& [file, schema] : included_) {
      schema.erase("$schema");
      root[OrderedJson::json_pointer(home_)][stem_of(file)] = std::move(schema);
    }
    return root.dump(2) + '\n';
  }

 private:
  OrderedJson load(const std::string& file) {
    OrderedJson document = OrderedJson::parse(schema_files().at(file));
    redirect(document, file);
    return document;
  }

  void redirect(OrderedJson& node, const std::string& file) {
    if (!node.is_structured()) return;
    if (node.is_object()) node.erase(field_note_keyword);
    if (node.contains("$ref")) node["$ref"] = local_reference(node["$ref"], file);
    for (OrderedJson& child : node) {
      redirect(child, file);
    }
  }

  std::string local_reference(const std::string& reference, const std::string& own_file) {
    const std::size_t mark = reference.find('#');
    const std::string file = mark == 0 ? own_file : reference.substr(0, mark);
    const std::string pointer = mark == std::string::npos ? "" : reference.substr(mark + 1);
    if (file == root_file_) return "#" + pointer;
    if (const auto [entry, is_new] = included_.try_emplace(file); is_new) entry->second = load(file);
    return fmt::format("#{}/{}{}", home_, stem_of(file), pointer);
  }

  std::string root_file_;
  std::string home_;
  std::map<std::string, OrderedJson> included_;
};

}  // namespace

std::string served_schema(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [file, text] : schema_files()) {
    if (file == "openapi.json") continue;
    if (name == file || name == stem_of(file)) return Bundler(file, "/$defs").bundle();
    names.push_back(stem_of(file));
  }
  throw Error(ErrorCode::not_found, "There is no schema {:?}. {}", name, suggest(name, names));
}

std::string served_openapi() {
  return Bundler("openapi.json", "/components/schemas").bundle();
}

}  // namespace aneprof
