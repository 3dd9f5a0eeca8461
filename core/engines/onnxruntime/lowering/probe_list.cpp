#include "core/engines/onnxruntime/lowering/probe_list.hpp"

#include <limits>

namespace aneprof {

std::vector<Probe> ProbeList::planned_for(const std::string& stage, const Operation& operation) const {
  return plan_ ? plan_(stage, operation) : std::vector<Probe>();
}

void ProbeList::add(Reading reading, const Term& value) {
  readings_.push_back(std::move(reading));
  pieces_.push_back(value.value());
}

Term ProbeList::take_since(Mark mark, Emitter& user) {
  std::vector<Term> parts;
  for (std::size_t index = mark.pieces; index < pieces_.size(); ++index) {
    parts.emplace_back(user, pieces_[index], DataType::float32);
  }
  pieces_.resize(mark.pieces);
  return parts.empty() ? user.scalar(0).unsqueeze({0}) : concat(parts);
}

void ProbeList::put_back(const Term& values, std::int64_t count, Emitter& user) {
  if (count > 0) pieces_.push_back(values.expand(user.list({count})).value());
}

Term statistic_of(const Term& values, Statistic statistic) {
  Term all = values.cast(DataType::float32).reshape(Integers{-1});
  switch (statistic) {
    case Statistic::lowest: all = all.apply("Neg"); break;
    case Statistic::nan: all = all.apply_as(DataType::boolean, "IsNaN").cast(DataType::float32); break;
    case Statistic::magnitude:
      all = all.apply("Abs");
      all = all.compare("Less", all.literal(std::numeric_limits<double>::infinity()))
                .choose(all, all.literal(0));
      break;
    case Statistic::highest:
    case Statistic::infinite_half: break;
  }
  return all.reduce("ReduceMax", {}, true);
}

}  // namespace aneprof
