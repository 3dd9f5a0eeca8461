#include "server/api/rules/request_rules.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include <ranges>

#include "core/schema/strict_json.hpp"
#include "core/schema/validator.hpp"
#include "core/text/suggestion.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

// Returns the schemas, by name, of a route's parameters in `place`, which is "query" or "header".
std::map<std::string, const Json*> declared_parameters(const SchemaLibrary& library, std::string_view method,
                                                       std::string_view path, const std::string& place) {
  const Json& operation = library.resolve("openapi.json#/paths")
                              .at(path)
                              .at(boost::algorithm::to_lower_copy(std::string(method)));
  std::map<std::string, const Json*> schemas;
  if (!operation.contains("parameters")) return schemas;
  for (const Json& entry : operation["parameters"]) {
    const Json& parameter = library.follow(entry);
    if (parameter.at("in").get<std::string>() == place)
      schemas[parameter.at("name")] = &parameter.at("schema");
  }
  return schemas;
}

// A parameter arrives as text, whatever its type.
Json to_value(const std::string& text, const std::string& type) {
  if (type == "boolean") {
    if (text.empty() || text == "1" || boost::algorithm::iequals(text, "true")) return true;
    if (text == "0" || boost::algorithm::iequals(text, "false")) return false;
  }
  if (type == "integer" || type == "number") {
    Json number = Json::parse(text, nullptr, false);
    if (number.is_number()) return number;
  }
  return text;
}

Json checked_parameter(const std::string& name, const std::string& text, const Json& schema,
                       const SchemaLibrary& library) {
  Json value = to_value(text, library.follow(schema).value("type", ""));
  try {
    std::ignore = value.dump();
  } catch (const Json::type_error&) {
    throw Error(ErrorCode::invalid_request, "`{}` is not UTF-8 text.", name);
  }
  validate(value, schema, name, library);
  return value;
}

}  // namespace

RequestRules::RequestRules(int max_json_depth)
    : max_json_depth_(max_json_depth), library_(std::make_unique<SchemaLibrary>()) {}

RequestRules::~RequestRules() = default;

std::string RequestRules::check_body(std::string_view body, const std::string& schema_file) const {
  Json document = parse_strictly(body, max_json_depth_);
  validate(document, library_->resolve(schema_file), "", *library_);
  return document.dump();
}

std::string RequestRules::canonical_form(std::string_view body) const {
  return parse_strictly(body, max_json_depth_).dump();
}

std::string RequestRules::check_query(const NamedValues& query, std::string_view method,
                                      std::string_view path) const {
  const auto declared = declared_parameters(*library_, method, path, "query");
  Json values = Json::object();
  for (const auto& [name, text] : query) {
    if (!declared.contains(name)) {
      const auto names = std::views::keys(declared);
      throw Error(ErrorCode::invalid_request, "This route has no query parameter {:?}. {}", name,
                  suggest(name, {names.begin(), names.end()}));
    }
    if (values.contains(name))
      throw Error(ErrorCode::invalid_request, "`{}` is given twice. Keep one.", name);
    values[name] = checked_parameter(name, text, *declared.at(name), *library_);
  }
  for (const auto& [name, schema] : declared) {
    if (schema->contains("default") && !values.contains(name)) values[name] = schema->at("default");
  }
  return values.dump();
}

void RequestRules::check_headers(const NamedValues& headers, std::string_view method,
                                 std::string_view path) const {
  for (const auto& [name, schema] : declared_parameters(*library_, method, path, "header")) {
    for (const auto& [sent_name, text] : headers) {
      if (boost::algorithm::iequals(sent_name, name)) checked_parameter(name, text, *schema, *library_);
    }
  }
}

}  // namespace aneprof
