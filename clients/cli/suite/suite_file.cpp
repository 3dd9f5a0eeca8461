#include "clients/cli/suite/suite_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <toml.hpp>

#include <algorithm>
#include <set>

#include "core/json/json_text.hpp"
#include "core/schema/validator.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

using nlohmann::json;

constexpr std::size_t largest_suite_bytes = std::size_t{1} << 20;
constexpr int deepest_suite_nesting = 64;
constexpr auto identifying_fields =
    std::to_array<const char*>({"name", "path", "versus", "url", "sha256", "filename"});

// The TOML parser recurses without a limit, so the depth is checked before parsing.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  return std::ranges::any_of(text, [&](char letter) {
    if (letter == '[' || letter == '{') ++depth;
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
    return depth > deepest_suite_nesting;
  });
}

std::string advice_on(const toml::error_info& error, std::string_view line) {
  if (line.find("“") != std::string_view::npos || line.find("‘") != std::string_view::npos)
    return "Use straight quotes.";
  if (line.find('\\') != std::string_view::npos)
    return "Separate folders with /, or write a backslash twice.";
  if (line.find("benchmark]") != std::string_view::npos) return "Each benchmark opens with [[benchmark]].";
  if (error.title().find("already") != std::string::npos) return "Keep one, or open another [[benchmark]].";
  return R"(A line looks like name = "text", launches = 5 or tags = ["a", "b"].)";
}

toml::value parse_toml(const std::filesystem::path& file, const std::string& text) {
  if (text.find('\0') != std::string::npos)
    throw Error(ErrorCode::invalid_request, "{} is not UTF-8 text, which TOML must be.", file.string());
  if (text.size() > largest_suite_bytes || nests_too_deeply(text))
    throw Error(ErrorCode::too_large, "{} is over the limit of 1 MiB, or of {} levels.", file.string(),
                deepest_suite_nesting);
  auto parsed = toml::try_parse_str(text);
  if (parsed.is_ok()) return std::move(parsed).unwrap();

  const toml::error_info& error = parsed.unwrap_err().at(0);
  // The title opens with the name of the library's function.
  std::string title =
      error.title().substr(error.title().starts_with("toml::") ? error.title().find(' ') + 1 : 0);
  title.erase(title.find_last_not_of(". ") + 1);
  const toml::source_location place = error.locations().empty()
                                          ? toml::source_location(toml::detail::region())
                                          : error.locations().front().first;
  throw Error(ErrorCode::invalid_request, "{}:{}: This is not TOML: {}. {}", file.string(),
              place.first_line_number(), title,
              advice_on(error, place.lines().empty() ? "" : place.lines().front()));
}

// Also records each field's line in `suite.lines`, under the name that the validator gives the field.
json json_of_toml(const toml::value& value, const std::string& field, Suite& suite) {
  if (!field.empty()) suite.lines[field] = value.location().first_line_number();
  if (value.is_table()) {
    json object = json::object();
    for (const auto& [key, member] : value.as_table()) {
      object[key] = json_of_toml(member, field.empty() ? key : fmt::format("{}.{}", field, key), suite);
    }
    return object;
  }
  if (value.is_array()) {
    json array = json::array();
    for (const toml::value& item : value.as_array()) {
      array.push_back(json_of_toml(item, fmt::format("{}[{}]", field, array.size()), suite));
    }
    return array;
  }
  if (value.is_string()) return value.as_string();
  if (value.is_boolean()) return value.as_boolean();
  if (value.is_integer()) return value.as_integer();
  if (value.is_floating() && std::isfinite(value.as_floating())) return value.as_floating();
  suite.refuse(field, fmt::format("`{}` cannot be a date, a time, inf or nan. Put text in quotes.", field));
}

// A benchmark's nested table is merged with the default table. Any other value replaces the default.
json with_defaults(json table, const json& defaults, const std::string& field, Suite& suite) {
  const auto inherit = [&](json& into, const std::string& key, const json& value, const std::string& name) {
    if (into.emplace(key, value).second)
      suite.lines[fmt::format("{}.{}", field, name)] = suite.lines.at("defaults." + name);
  };
  for (const auto& [key, value] : defaults.items()) {
    inherit(table, key, value, key);
    if (!value.is_object()) continue;
    for (const auto& [inner_key, inner] : value.items()) {
      inherit(table[key], inner_key, inner, fmt::format("{}.{}", key, inner_key));
    }
  }
  return table;
}

std::optional<std::string> text_at(const json& table, const char* key) {
  return table.contains(key) ? std::optional(table[key].get<std::string>()) : std::nullopt;
}

SuiteEntry entry_of_table(json table, const std::string& field, const Suite& suite) {
  SuiteEntry entry{.field = field,
                   .name = text_at(table, "name"),
                   .path = text_at(table, "path"),
                   .url = text_at(table, "url"),
                   .filename = text_at(table, "filename")};
  if (entry.path.has_value() == entry.url.has_value())
    suite.refuse(field, "A benchmark needs either a `path`, or a `url` with its `sha256`.");
  if (entry.path && entry.path->starts_with("hf://")) std::swap(entry.path, entry.url);
  if (const std::optional<std::string> hash = text_at(table, "sha256")) {
    entry.sha256 =
        Digest::parse("sha256:" + boost::algorithm::to_lower_copy(hash->substr(hash->find(':') + 1)));
  }
  for (const char* key : {"source", "tags"}) {
    if (table.contains(key)) table["context"][key] = table[key];
  }
  if (table.contains("engine") && table["engine"].is_array()) {
    entry.engines = table["engine"].get<std::vector<std::string>>();
    if (std::set(entry.engines.begin(), entry.engines.end()).size() < entry.engines.size())
      suite.refuse(field + ".engine", "`engine` lists an engine twice.");
    table.erase("engine");
  }
  entry.reference = text_at(table, "reference");
  entry.dataset = text_at(table, "dataset");
  table.erase("versus");
  table.erase("reference");
  table.erase("dataset");
  entry.request = from_json_text<JobRequest>(table.dump());
  const json inputs = table.value("inputs", json::object());
  for (const auto& [name, source] : inputs.items()) {
    if (const std::optional<std::string> file = text_at(source, "file"))
      entry.input_files[name] = suite.folder() / *file;
  }
  return entry;
}

// The same network in another format is a benchmark of its own, whose outputs must agree with the first
// one's.
json rival_of(json table, const std::string& field, const Suite& suite) {
  const auto plain = [&](const char* key) {
    const std::filesystem::path path = std::filesystem::path(table.value(key, "")).lexically_normal();
    return path.has_filename() ? path : path.parent_path();
  };
  const std::filesystem::path first = plain("path");
  const std::filesystem::path rival = plain("versus");
  if (!first.has_extension() || !rival.has_extension() ||
      (first.native() + rival.native()).find_first_of("*?[") != std::string::npos)
    suite.refuse(
        field + ".versus",
        "`versus` and `path` must each name one model, such as encoder.aimodel and encoder.mlpackage.");
  if (!table.contains("reference") && !table.contains("dataset")) table["reference"] = table["path"];
  table["name"] = table.value("name", first.stem().string()) + rival.extension().string();
  table["path"] = table["versus"];
  table.erase("engine");
  table.erase("engine_options");
  return table;
}

}  // namespace

std::string Suite::place_of(std::string field) const {
  while (!field.empty() && !lines.contains(field)) {
    const std::size_t last = field.find_last_of(".[");
    field.erase(last == std::string::npos ? 0 : last);
  }
  return fmt::format("{}:{}", file.string(), field.empty() ? 1 : lines.at(field));
}

void Suite::refuse(const std::string& field, std::string_view fault) const {
  throw Error(ErrorCode::invalid_request, "{}: {}", place_of(field), fault);
}

Suite read_suite(const std::filesystem::path& file) {
  Suite suite = parse_suite(file, read_file(file));
  for (const SuiteEntry& entry : suite.entries) {
    for (const auto& [key, path] :
         {std::pair("reference", entry.reference), std::pair("dataset", entry.dataset)}) {
      if (!path ||
          (key == std::string_view("reference") && (*path == "self" || path->starts_with("hf://"))) ||
          std::filesystem::exists(suite.folder() / *path))
        continue;
      suite.refuse(fmt::format("{}.{}", entry.field, key),
                   fmt::format("There is nothing at {:?}. Paths start from the suite file's folder.", *path));
    }
    for (const auto& [name, input] : entry.input_files) {
      if (std::filesystem::is_regular_file(input)) continue;
      suite.refuse(fmt::format("{}.inputs.{}.file", entry.field, name),
                   fmt::format("There is no file {:?}. Paths start from the suite file's folder.",
                               input.lexically_proximate(suite.folder()).string()));
    }
  }
  return suite;
}

Suite parse_suite(const std::filesystem::path& file, const std::string& text) {
  Suite suite{.file = file};
  json document = json_of_toml(parse_toml(file, text), "", suite);
  if (document.contains("benchmark") && document["benchmark"].is_object())
    suite.refuse("benchmark", "Each benchmark opens with [[benchmark]], in two brackets.");
  try {
    const SchemaLibrary schemas;
    validate(document, schemas.resolve("suite.json"), "", schemas, "The file");
  } catch (const SchemaFault& fault) {
    suite.refuse(fault.field(), fault.what());
  }
  if (!document.contains("benchmark"))
    suite.refuse("", "The file lists no benchmark. Add [[benchmark]], and its `path` on the next line.");

  if (document.contains("project")) suite.project = document["project"].get<std::string>();
  suite.main_branch = text_at(document, "main_branch");
  const json defaults = document.value("defaults", json::object());
  for (const char* key : identifying_fields) {
    if (defaults.contains(key))
      suite.refuse(fmt::format("defaults.{}", key),
                   fmt::format("`{}` cannot be a default. Put it under a [[benchmark]].", key));
  }
  for (const json& table : document["benchmark"]) {
    const std::string field = fmt::format("benchmark[{}]", suite.entries.size());
    const json whole = with_defaults(table, defaults, field, suite);
    suite.entries.push_back(entry_of_table(whole, field, suite));
    if (whole.contains("versus"))
      suite.entries.push_back(entry_of_table(rival_of(whole, field, suite), field, suite));
  }
  return suite;
}

}  // namespace aneprof
