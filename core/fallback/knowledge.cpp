#include "core/fallback/knowledge.hpp"

#include "core/json/json_reading.hpp"

namespace aneprof {
namespace {

template <class Entry>
std::vector<Entry> read_entries(const std::string& file) {
  std::vector<Entry> entries;
  json_mapping::read(json_mapping::Read::parse(fallback_data().at(file)), entries);
  return entries;
}

}  // namespace

const std::vector<SupportRule>& support_rules() {
  static const auto rules = read_entries<SupportRule>("rules.json");
  return rules;
}

const std::vector<Cause>& known_causes() {
  static const auto causes = read_entries<Cause>("causes.json");
  return causes;
}

}  // namespace aneprof
