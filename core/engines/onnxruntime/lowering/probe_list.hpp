#pragma once

#include <vector>

#include "core/engines/onnxruntime/lowering/emitter.hpp"
#include "core/model/graph/probe.hpp"

namespace aneprof {

// Collects the values that a model's probes measure, in the order of the ops, into one vector.
class ProbeList {
 public:
  // Remembers how many probes there were, so that those added later can be taken out of a subgraph.
  struct Mark {
    std::size_t pieces = 0;
    std::size_t readings = 0;
  };

  explicit ProbeList(ProbePlan plan) : plan_(std::move(plan)) {}

  bool is_active() const { return plan_ != nullptr; }
  std::vector<Probe> planned_for(const std::string& stage, const Operation& operation) const;
  // `value` has one element.
  void add(Reading reading, const Term& value);

  Mark mark() const { return {.pieces = pieces_.size(), .readings = readings_.size()}; }
  std::int64_t count_since(Mark mark) const {
    return static_cast<std::int64_t>(readings_.size() - mark.readings);
  }
  // Joins the values that were added since the mark, and removes them. Without any, it returns a single zero.
  Term take_since(Mark mark, Emitter& user);
  // Puts back `count` values that were taken inside a subgraph, and have come out of it. A single zero stands
  // for all of them if the subgraph did not run.
  void put_back(const Term& values, std::int64_t count, Emitter& user);

  const std::vector<Reading>& readings() const { return readings_; }

 private:
  ProbePlan plan_;
  std::vector<Value> pieces_;
  std::vector<Reading> readings_;
};

// Returns the statistic of the values, as a vector of one element.
Term statistic_of(const Term& values, Statistic statistic);

}  // namespace aneprof
