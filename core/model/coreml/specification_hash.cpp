#include "core/model/coreml/specification_hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/model/protobuf/wire.hpp"

namespace aneprof {
namespace {

// These are the messages of Apple's Model.proto and MIL.proto whose fields the hash omits or reorders.
enum class ProtoMessage : std::uint8_t {
  model,
  description,
  pipeline_holder,
  pipeline,
  program,
  function,
  block,
  operation,
  variable,
  argument,
  binding,
  other,
};

enum class Treatment : std::uint8_t {
  // The field is a message, which is hashed by the same rules.
  nested,
  // The field is an entry of a map from names to such messages.
  map_entry,
  ignored,
  defines_a_name,
  uses_a_name,
};

struct FieldRule {
  ProtoMessage parent;
  int number;
  Treatment treatment;
  ProtoMessage type = ProtoMessage::other;
};

constexpr auto field_rules = std::to_array<FieldRule>({
    {ProtoMessage::model, 2, Treatment::nested, ProtoMessage::description},
    {ProtoMessage::model, 200, Treatment::nested, ProtoMessage::pipeline_holder},
    {ProtoMessage::model, 201, Treatment::nested, ProtoMessage::pipeline_holder},
    {ProtoMessage::model, 202, Treatment::nested, ProtoMessage::pipeline},
    {ProtoMessage::model, 502, Treatment::nested, ProtoMessage::program},
    {ProtoMessage::description, 100, Treatment::ignored},
    {ProtoMessage::pipeline_holder, 1, Treatment::nested, ProtoMessage::pipeline},
    {ProtoMessage::pipeline, 1, Treatment::nested, ProtoMessage::model},
    {ProtoMessage::program, 2, Treatment::map_entry, ProtoMessage::function},
    {ProtoMessage::program, 3, Treatment::ignored},
    {ProtoMessage::program, 4, Treatment::map_entry},
    {ProtoMessage::function, 3, Treatment::map_entry, ProtoMessage::block},
    {ProtoMessage::function, 4, Treatment::map_entry},
    {ProtoMessage::block, 1, Treatment::nested, ProtoMessage::variable},
    {ProtoMessage::block, 2, Treatment::uses_a_name},
    {ProtoMessage::block, 3, Treatment::nested, ProtoMessage::operation},
    {ProtoMessage::block, 4, Treatment::map_entry},
    {ProtoMessage::operation, 2, Treatment::map_entry, ProtoMessage::argument},
    {ProtoMessage::operation, 3, Treatment::nested, ProtoMessage::variable},
    {ProtoMessage::operation, 4, Treatment::nested, ProtoMessage::block},
    {ProtoMessage::operation, 5, Treatment::map_entry},
    {ProtoMessage::variable, 1, Treatment::defines_a_name},
    {ProtoMessage::argument, 1, Treatment::nested, ProtoMessage::binding},
    {ProtoMessage::binding, 1, Treatment::uses_a_name},
});

const FieldRule* rule_for(ProtoMessage parent, int number) {
  const auto* rule = std::ranges::find_if(
      field_rules, [&](const FieldRule& one) { return one.parent == parent && one.number == number; });
  return rule == field_rules.end() ? nullptr : rule;
}

class SpecificationHash {
 public:
  explicit SpecificationHash(Sha256& hash) : hash_(hash) {}

  void add(std::string_view message, ProtoMessage type) {
    if (type == ProtoMessage::other) {
      add_text(message);
      return;
    }
    if (++depth_ > deepest) refuse_deep_nesting();
    if (type == ProtoMessage::function) numbers_.clear();
    blocks_open_ += type == ProtoMessage::block ? 1 : 0;
    std::map<std::pair<int, std::string_view>, std::string_view> entries;
    std::vector<std::string_view> uses;
    for_each_field(message, [&](const WireField& field) {
      const FieldRule* rule = rule_for(type, field.number);
      if (rule == nullptr) {
        add_text(field.encoded);
        return;
      }
      switch (rule->treatment) {
        case Treatment::nested:
          add_text(std::to_string(field.number));
          add(field.bytes, rule->type);
          break;
        case Treatment::map_entry:
          entries[{field.number, part_of(field.bytes, 1)}] = part_of(field.bytes, 2);
          break;
        case Treatment::defines_a_name: numbers_[field.bytes] = ++defined_; break;
        case Treatment::uses_a_name: uses.push_back(field.bytes); break;
        case Treatment::ignored: break;
      }
    });
    for (const auto& [key, value] : entries) {
      add_entry(type, key.first, key.second, value);
    }
    // A block lists its outputs before the ops that define them, so uses come last.
    for (const std::string_view name : uses) {
      add_use(name, type == ProtoMessage::block && blocks_open_ == 1);
    }
    add_text("end");
    blocks_open_ -= type == ProtoMessage::block ? 1 : 0;
    --depth_;
  }

 private:
  static constexpr int deepest = 400;

  static std::string_view part_of(std::string_view entry, int number) {
    std::string_view part;
    for_each_field(entry, [&](const WireField& field) {
      if (field.number == number) part = field.bytes;
    });
    return part;
  }

  // The length prefix keeps adjacent strings from running together.
  void add_text(std::string_view text) {
    hash_.add(fmt::format("{}:", text.size()));
    hash_.add(text);
  }

  void add_entry(ProtoMessage parent, int number, std::string_view key, std::string_view value) {
    const ProtoMessage type = rule_for(parent, number)->type;
    const bool is_attribute = type == ProtoMessage::other;
    if (is_attribute && key == (parent == ProtoMessage::program ? "buildInfo" : "name")) return;
    add_text(fmt::format("{} {}", number, key));
    add(value, type);
  }

  // The names of a function's inputs and outputs are hashed, because callers depend on them.
  void add_use(std::string_view name, bool is_an_output) {
    const auto known = numbers_.find(name);
    add_text(known == numbers_.end() ? "input" : std::to_string(known->second));
    if (known == numbers_.end() || is_an_output) add_text(name);
  }

  Sha256& hash_;
  // Numbers the inner values in order of definition. The hash uses these numbers in place of their names.
  std::unordered_map<std::string_view, std::int64_t> numbers_;
  std::int64_t defined_ = 0;
  int blocks_open_ = 0;
  int depth_ = 0;
};

}  // namespace

void hash_specification(std::string_view specification, Sha256& hash) {
  SpecificationHash(hash).add(specification, ProtoMessage::model);
}

}  // namespace aneprof
