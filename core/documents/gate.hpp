#pragma once

#include <boost/describe/enum.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/values/omittable.hpp"

namespace aneprof {

// The statuses are ordered from worst to best.
BOOST_DEFINE_ENUM_CLASS(GateStatus, failed, unchecked, passed)

// These are the gates that are not named after a metric or a budget.
constexpr const char* accuracy_gate = "accuracy";
constexpr const char* base_gate = "base";
constexpr const char* check_gate = "check";
constexpr const char* interface_gate = "interface";
constexpr const char* measured_gate = "measured";
constexpr const char* outputs_gate = "outputs";
constexpr const char* placement_gate = "placement";
constexpr const char* record_gate = "record";

// `accepted_by` has this value when the request accepted the gate without naming a commit.
constexpr const char* accepted_by_request = "request";

struct Gate {
  std::string name;
  GateStatus status = GateStatus::unchecked;
  std::string detail;
  Omittable<std::string> accepted_by;
};

// Returns `passed` if there are no gates.
GateStatus worst_status(const std::vector<Gate>& gates);
void sort_worst_first(std::vector<Gate>& gates);

// Turns each gate that is named, and did not pass, into a pass that says who accepted it.
void accept_gates(std::vector<Gate>& gates, const Omittable<std::vector<std::string>>& names,
                  const Omittable<std::map<std::string, std::string>>& commits);

}  // namespace aneprof
