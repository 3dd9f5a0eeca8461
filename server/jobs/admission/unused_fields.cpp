#include "server/jobs/admission/unused_fields.hpp"

#include <fmt/ranges.h>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

struct UnusedFields {
  void add(std::initializer_list<std::pair<std::string_view, bool>> fields, std::string_view reason) {
    std::vector<std::string_view> names;
    for (const auto& [name, is_set] : fields) {
      if (is_set) names.push_back(name);
    }
    if (names.empty()) return;
    warnings.push_back(
        make_warning(WarningCode::not_used, fmt::format("`{}` {} not used. {}", fmt::join(names, "`, `"),
                                                        names.size() == 1 ? "was" : "were", reason)));
  }

  std::vector<Warning> warnings;
};

}  // namespace

void refuse_foreign_fields(const JobRequest& request, Arrival arrival) {
  const bool compares = request.kind == JobKind::compare;
  if (compares != request.base.has_value())
    throw Error(ErrorCode::invalid_request, "`base` and the `kind` \"compare\" go together. Add {}.",
                compares ? R"("base": {"id": …}, the model before the change)" : R"("kind": "compare")");
  if (compares && arrival != Arrival::in_a_suite &&
      (request.cold == true || request.min_snr_db || request.save_outputs)) {
    throw Error(ErrorCode::invalid_request,
                "A compare job takes none of `cold`, `min_snr_db` and `save_outputs`. Its `accuracy` holds "
                "the candidate's outputs against the base's.");
  }
  if (compares && request.base->branch && !request.base->commit)
    throw Error(ErrorCode::invalid_request,
                "`base.branch` says who recorded `base.commit`, so it needs that.");
  if (!compares && arrival == Arrival::alone &&
      (!request.gates.value_or(std::vector<Metric>()).empty() || request.floors)) {
    throw Error(ErrorCode::invalid_request,
                "`gates` and `floors` need a base, and a {} job has none, so nothing would be checked. Use "
                "the `kind` "
                "\"compare\", or a batch with `base_commits`.",
                name_of(request.kind));
  }
  if (request.kind != JobKind::fallback) return;
  if (request.compute_units && request.compute_units->size() > 1)
    throw Error(ErrorCode::invalid_request, "A fallback job takes one setting as its `compute_units`.");
  if (request.min_snr_db || request.accuracy || request.save_outputs) {
    throw Error(
        ErrorCode::invalid_request,
        "A fallback job makes no prediction, so it takes none of `accuracy`, `min_snr_db` and `save_outputs` "
        "(--accuracy, --min-snr, --save-outputs). Profile the model for those.");
  }
}

std::vector<Warning> warn_of_unused_fields(const JobRequest& request, const JobRequest& defaults,
                                           Arrival arrival) {
  UnusedFields unused;
  const bool compares = request.kind == JobKind::compare;
  const bool has_launches = request.launches != defaults.launches;
  if (arrival != Arrival::in_a_suite && compares) {
    unused.add({{"launches", has_launches}}, "A compare job has a launch a side for each of its `pairs`.");
  } else if (arrival != Arrival::in_a_suite) {
    unused.add({{"pairs", request.pairs.has_value()},
                {"interleave", request.interleave.has_value()},
                {"floors", request.floors.has_value()},
                {"gates", request.gates.has_value()},
                {"family_size", request.family_size.has_value()},
                {"accept", request.accept && !request.min_snr_db}},
               "Only a comparison with a base has a use for that.");
  }
  if (request.kind == JobKind::fallback) {
    unused.add({{"launches", has_launches},
                {"iterations", request.iterations.has_value()},
                {"warmup_iterations", request.warmup_iterations != defaults.warmup_iterations},
                {"warmup_s", request.warmup_s.has_value()},
                {"budget_s", request.budget_s != defaults.budget_s},
                {"cooldown_s", request.cooldown_s != defaults.cooldown_s},
                {"samples", request.samples}},
               "A fallback job times nothing.");
  } else {
    unused.add({{"chip", request.chip.has_value()}},
               "It is for a fallback job. To choose a machine, give `on.chip`.");
    unused.add({{"budget_s", request.iterations && request.budget_s != defaults.budget_s}},
               "`iterations` takes its place.");
  }
  unused.add({{"cold", request.kind == JobKind::doctor && request.cold == false}},
             "The doctor always loads cold.");
  unused.add({{"replace", arrival != Arrival::in_a_suite && request.replace == true &&
                              (request.kind != JobKind::profile || !request.context.commit)}},
             "Only a profile with a `context.commit` is recorded.");
  unused.add({{"same_push", request.same_push == true && !request.supersede}}, "It needs `supersede`.");
  return std::move(unused.warnings);
}

}  // namespace aneprof
