#include "core/schema/validator.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "core/schema/field_notes.hpp"
#include "core/text/suggestion.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

constexpr std::size_t longest_quoted_value = 80;

// Returns null for a format that the validator does not know.
const std::regex* pattern_of_format(const Json& format) {
  static const std::regex uuid("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  static const std::regex date_time(R"(\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]\d\d:\d\d))");
  if (format == Json("uuid")) return &uuid;
  return format == Json("date-time") ? &date_time : nullptr;
}

// Three keywords are applied only in the forms that our schemas use, and any other form would pass unchecked.
bool has_a_supported_form(const std::string& keyword, const Json& schema) {
  const Json& rule = schema[keyword];
  if (keyword == "anyOf") return rule.size() == 2 && rule[1] == Json({{"type", "null"}});
  if (keyword == "format") return pattern_of_format(rule) != nullptr;
  if (keyword != "oneOf") return true;
  return schema.value("type", Json()) == Json("object") &&
         std::ranges::all_of(rule, [](const Json& alternative) {
           return alternative.size() == 1 && alternative.contains("required") &&
                  alternative["required"].size() == 1;
         });
}

void require_known_keywords(const Json& schema) {
  static const std::set<std::string> known = {"$defs",
                                              "$ref",
                                              "$schema",
                                              "additionalProperties",
                                              "anyOf",
                                              "default",
                                              "dependentRequired",
                                              "description",
                                              "enum",
                                              "exclusiveMinimum",
                                              "format",
                                              "items",
                                              "maxItems",
                                              "maxLength",
                                              "maximum",
                                              "minItems",
                                              "minLength",
                                              "minimum",
                                              "oneOf",
                                              "pattern",
                                              "properties",
                                              "required",
                                              "title",
                                              "type",
                                              "uniqueItems",
                                              field_note_keyword};
  for (const auto& [keyword, rule] : schema.items()) {
    if (!known.contains(keyword) || !has_a_supported_form(keyword, schema))
      throw Error(ErrorCode::internal, "The validator cannot apply {:?}: {}.", keyword, rule.dump());
  }
}

bool has_type(const Json& value, const std::string& type) {
  if (type == "integer") return value.is_number() && std::trunc(value.get<double>()) == value.get<double>();
  return type == value.type_name();
}

std::string shown(const Json& value) {
  const std::string text = value.dump();
  return text.size() <= longest_quoted_value ? text : text.substr(0, longest_quoted_value) + "...";
}

std::size_t count_code_points(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

class Check {
 public:
  Check(Json& value, const Json& schema, const std::string& name, const SchemaLibrary& library,
        std::string_view whole)
      : value_(value), schema_(schema), name_(name), library_(library), whole_(whole) {}

  void run() {
    require_known_keywords(schema_);
    if (schema_.contains("$ref")) validate(value_, library_.follow(schema_), name_, library_, whole_);
    // The only supported form of anyOf is [schema, null].
    if (schema_.contains("anyOf") && !value_.is_null())
      validate(value_, schema_["anyOf"].at(0), name_, library_, whole_);
    check_type();
    check_enum();
    if (value_.is_number()) check_number();
    if (value_.is_string()) check_string();
    if (value_.is_array()) check_array();
    if (value_.is_object()) {
      check_members();
      check_presence();
      fill_defaults();
    }
  }

 private:
  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> fault, Arguments&&... arguments) const {
    throw SchemaFault(
        name_, fmt::format("{} {}", subject(), fmt::format(fault, std::forward<Arguments>(arguments)...)));
  }

  std::string subject() const { return name_.empty() ? std::string(whole_) : fmt::format("`{}`", name_); }

  std::string name_of_member(const std::string& key) const {
    return name_.empty() ? key : fmt::format("{}.{}", name_, key);
  }

  const Json* rule(const char* keyword) const {
    return schema_.contains(keyword) ? &schema_[keyword] : nullptr;
  }

  // Returns an empty object for an absent keyword, so that a loop over the result does nothing.
  const Json& rules(const char* keyword) const {
    static const Json none = Json::object();
    return schema_.contains(keyword) ? schema_[keyword] : none;
  }

  void check_type() const {
    const Json* rule_of_type = rule("type");
    if (rule_of_type == nullptr) return;
    // One type counts as a list of one.
    for (const std::string allowed : *rule_of_type) {
      if (has_type(value_, allowed)) return;
    }
    const std::string type = rule_of_type->front();
    refuse("must be {} {}, and not {}.{}", type.find_first_of("aeiou") == 0 ? "an" : "a", type, shown(value_),
           fields_hint());
  }

  std::string fields_hint() const {
    constexpr std::size_t most_worth_listing = 8;
    const std::vector<std::string> fields = declared_fields();
    if (fields.empty() || fields.size() > most_worth_listing) return "";
    return fmt::format(" Its fields are {}.", fmt::join(fields, ", "));
  }

  std::vector<std::string> declared_fields() const {
    std::vector<std::string> fields;
    for (const auto& [name, ignored] : rules("properties").items()) {
      fields.push_back(name);
    }
    return fields;
  }

  void check_enum() const {
    const Json* allowed = rule("enum");
    if (allowed == nullptr || std::find(allowed->begin(), allowed->end(), value_) != allowed->end()) return;
    std::vector<std::string> names;
    for (const Json& choice : *allowed) {
      names.push_back(choice.is_string() ? choice.get<std::string>() : choice.dump());
    }
    refuse("cannot be {}. {}", shown(value_),
           suggest(value_.is_string() ? value_.get<std::string>() : "", names));
  }

  void check_number() const {
    const double number = value_;
    if (const Json* least = rule("minimum"); least != nullptr && number < least->get<double>()) {
      refuse("must be at least {}, and not {}.", least->dump(), shown(value_));
    }
    if (const Json* floor = rule("exclusiveMinimum"); floor != nullptr && number <= floor->get<double>()) {
      refuse("must be more than {}, and not {}.", floor->dump(), shown(value_));
    }
    if (const Json* most = rule("maximum"); most != nullptr && number > most->get<double>()) {
      refuse("must be at most {}, and not {}.", most->dump(), shown(value_));
    }
  }

  void check_size(std::size_t size, const char* least, const char* most, std::string_view unit) const {
    if (size < schema_.value(least, size))
      refuse("has {} {}, and needs at least {}.", size, unit, schema_[least].dump());
    if (size > schema_.value(most, size))
      refuse("has {} {}, and may have at most {}.", size, unit, schema_[most].dump());
  }

  void check_string() const {
    const auto& text = value_.get_ref<const std::string&>();
    // The length comes first, since std::regex can overflow the stack on a long text.
    check_size(count_code_points(text), "minLength", "maxLength", "characters");
    constexpr std::size_t longest_formatted = 64;
    if (const Json* format = rule("format");
        format != nullptr &&
        (text.size() > longest_formatted || !std::regex_match(text, *pattern_of_format(*format))))
      refuse("must be a {}, and not {}.", format->get<std::string>(), shown(value_));
    const Json* pattern = rule("pattern");
    if (pattern != nullptr && !std::regex_search(text, compiled(*pattern))) {
      refuse("cannot be {}. Expected: {}", shown(value_),
             schema_.value("description", pattern->get<std::string>()));
    }
  }

  static const std::regex& compiled(const std::string& pattern) {
    thread_local std::map<std::string, std::regex> cache;
    return cache.try_emplace(pattern, pattern).first->second;
  }

  void check_array() {
    check_size(value_.size(), "minItems", "maxItems", "items");
    std::set<std::string> seen;
    for (std::size_t index = 0; index < value_.size(); ++index) {
      validate(value_[index], rules("items"), fmt::format("{}[{}]", name_, index), library_);
      if (schema_.value("uniqueItems", false) && !seen.insert(value_[index].dump()).second) {
        refuse("lists {} twice.", shown(value_[index]));
      }
    }
  }

  void check_members() {
    const Json& declared = rules("properties");
    for (const auto& [key, member] : value_.items()) {
      const Json& member_schema = declared.contains(key) ? declared[key] : rules("additionalProperties");
      if (member_schema.is_boolean() && !member_schema) refuse_unknown(key);
      validate(member, member_schema, name_of_member(key), library_);
    }
  }

  [[noreturn]] void refuse_unknown(const std::string& key) const {
    throw SchemaFault(name_of_member(key), fmt::format("{} has an unknown field {}. {}", subject(),
                                                       shown(key), suggest(key, declared_fields())));
  }

  void check_presence() const {
    for (const std::string key : rules("required")) {
      if (!value_.contains(key)) refuse("needs the field `{}`.", key);
    }
    for (const auto& [key, companions] : rules("dependentRequired").items()) {
      for (const std::string companion : companions) {
        if (value_.contains(key) && !value_.contains(companion))
          refuse("has `{}`, and so needs `{}`.", key, companion);
      }
    }
    // Each alternative is {"required": [one field]}.
    std::vector<std::string> choices;
    for (const Json& alternative : rules("oneOf")) {
      choices.push_back(alternative.at("required").at(0));
    }
    const auto given =
        std::ranges::count_if(choices, [&](const std::string& key) { return value_.contains(key); });
    if (!choices.empty() && given != 1) refuse("needs exactly one of `{}`.", fmt::join(choices, "` and `"));
  }

  void fill_defaults() {
    for (const auto& [key, member_schema] : rules("properties").items()) {
      if (member_schema.contains("default") && !value_.contains(key)) value_[key] = member_schema["default"];
    }
  }

  Json& value_;
  const Json& schema_;
  const std::string& name_;
  const SchemaLibrary& library_;
  std::string_view whole_;
};

}  // namespace

void validate(Json& value, const Json& schema, const std::string& name, const SchemaLibrary& library,
              std::string_view whole) {
  Check(value, schema, name, library, whole).run();
}

}  // namespace aneprof
