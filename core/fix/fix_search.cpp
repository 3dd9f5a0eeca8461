#include "core/fix/fix_search.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "core/documents/rewrite.hpp"
#include "core/engines/registry.hpp"
#include "core/fix/gain.hpp"
#include "core/fix/prover.hpp"
#include "core/tools/python_tools.hpp"

namespace aneprof {
namespace {

// A run names only the first op at fault, so each attempt can spare just one more.
constexpr int most_attempts_at_sparing = 4;
// Each round cures a finding or raises the share, so this only guards against two that undo each other.
constexpr int most_rounds = 50;
constexpr int most_stages = 100;

bool lists(const Omittable<std::vector<std::string>>& names, const std::string& name) {
  return names && std::ranges::count(*names, name) > 0;
}

// Core ML's specification version 6 came with iOS 15, and 10 with iOS 26.
int specification_version_of(const Omittable<OperatingSystem>& system) {
  return system ? std::min(ios_version_of(system) - 9, 10) : 0;
}

struct Step {
  const Rewrite* rewrite = nullptr;
  RewriteAnswer answer;
  // These are the faults that the attempt's earlier rewrites brought to light, if this one was added for
  // them.
  std::vector<std::string> added_for;
};

// An attempt is one or more rewrites, applied in turn to the best model so far.
struct Attempt {
  std::vector<Step> steps;
  Candidate result;

  bool has(const Rewrite& rewrite) const { return std::ranges::count(steps, &rewrite, &Step::rewrite) > 0; }
};

class Search {
 public:
  Search(const LaunchRequest& request, const std::function<void(Stage)>& announce)
      : request_(request),
        job_(request.job),
        announce_(announce),
        prover_(request),
        folder_(request.cache_directory) {
    best_.parts[PartRole::model] = {.path = request.model_path, .description = request.model};
  }

  Fix run() {
    enter(Stage::prove);
    prover_.look_at(best_);
    if (std::ranges::any_of(every_rewrite(), [&](const Rewrite& one) { return is_wanted(one, best_); }))
      rewriter();
    run_the_original();
    Fix fix{.before = best_.check, .original_agreement = worst_agreement_of(best_)};
    for (int round = 0; round < most_rounds && best_.was_run && (try_each() || try_together()); ++round) {
    }
    note_untried();
    fix.after = check_of_the_result();
    fix.rewrites = std::move(outcomes_);
    if (!best_.model().folder) return fix;
    fix.agreement = worst_agreement_of(best_);
    for (const auto& [role, part] : best_.parts) {
      std::filesystem::rename(
          part.path, fmt::format("{}/{}.mlpackage", request_.outputs_directory.value(), name_of(role)));
      fix.models.push_back({.role = role});
    }
    if (job_.min_os &&
        best_.model().description.specification_version == request_.model.specification_version)
      fix.notes.emplace_back(
          "The minimum OS is unchanged, since no rewrite that was kept needs a later one.");
    return fix;
  }

 private:
  // The daemon takes only so many stages from one launch.
  void enter(Stage stage) {
    if (stage != stage_ && ++stages_ < most_stages) announce_(stage);
    stage_ = stage;
  }

  RewriterProcess& rewriter() {
    if (!rewriter_) rewriter_.emplace(folder_.path(), request_.model_path);
    return *rewriter_;
  }

  void run_the_original() try { prover_.run(best_); } catch (const Error& error) {
    if (rewriter_)
      throw Error(error.code(), "The original cannot be run, so no rewrite could be proved. {}",
                  error.what());
    best_.check.passed = false;
    best_.check.not_checked.push_back(
        {.what = FindingKind::numbers, .why = fmt::format("The model could not be run. {}", error.what())});
  }

  bool is_named(const Rewrite& rewrite) const {
    return lists(job_.only, rewrite.name) || lists(job_.allow, rewrite.name);
  }

  bool is_called_for(const Rewrite& rewrite, const Candidate& candidate) const {
    if (rewrite.name == fixed_shapes_rewrite && !job_.shapes.empty()) return !has_kept(rewrite);
    if (cuts_the_model(rewrite) && is_named(rewrite)) return !has_kept(rewrite);
    return candidate.calls.contains(rewrite.name);
  }

  std::optional<std::string> reason_not_to_try(const Rewrite& rewrite) const {
    if (lists(job_.skip, rewrite.name)) return "--skip leaves it out.";
    if (job_.only && !is_named(rewrite)) return "--only leaves it out.";
    if (rewrite.group == RewriteGroup::on_request && !is_named(rewrite))
      return fmt::format("It {}, so it needs --allow {}.",
                         rewrite.name == "per_channel_weights" ? "loses accuracy" : "changes the interface",
                         rewrite.name);
    if (rewrite.name == fixed_shapes_rewrite && job_.shapes.empty())
      return "It needs a static shape for the flexible inputs. Give --shape NAME=SIZES, such as --shape "
             "ids=1,128.";
    return std::nullopt;
  }

  bool is_wanted(const Rewrite& rewrite, const Candidate& candidate) const {
    return is_called_for(rewrite, candidate) && !reason_not_to_try(rewrite);
  }

  bool has_kept(const Rewrite& rewrite) const {
    const auto outcome = std::ranges::find(outcomes_, rewrite.name, &RewriteOutcome::name);
    return outcome != outcomes_.end() && was_kept(*outcome);
  }

  // Stops at the first rewrite that is kept, since the earlier ones of the table may then be called for.
  bool try_each() {
    unprofitable_.clear();
    return std::ranges::any_of(every_rewrite(),
                               [&](const Rewrite& one) { return is_wanted(one, best_) && try_alone(one); });
  }

  bool try_alone(const Rewrite& rewrite) {
    std::set<std::string> spared;
    for (int count = 0; count < most_attempts_at_sparing; ++count) {
      Attempt attempt{.result = best_};
      if (!extend(attempt, rewrite, spared)) return false;
      const bool needs_a_run =
          best_.calls.contains(rewrite.name) && best_.calls.at(rewrite.name).is_from_a_run;
      if (!needs_a_run && !has_earned(attempt)) {
        unprofitable_.push_back(&rewrite);
        drop_as_unprofitable(attempt);
        return false;
      }
      if (conclude(attempt)) return true;
      if (rewrite.name != float16_rewrite || !spare_ops_at_fault(attempt.result, spared)) return false;
    }
    return false;
  }

  // Some causes need each other: an op stays on the CPU until its neighbours can leave it too.
  bool try_together() {
    std::vector<const Rewrite*> members = unprofitable_;
    Attempt attempt = attempt_of(members);
    for (const Rewrite& rewrite : every_rewrite()) {
      if (!attempt.steps.empty() && !attempt.has(rewrite) && is_wanted(rewrite, attempt.result) &&
          extend(attempt, rewrite))
        members.push_back(&rewrite);
    }
    if (attempt.steps.size() < 2 || !has_earned(attempt)) return false;
    for (const Rewrite* member : std::vector(members)) {
      std::vector<const Rewrite*> others = members;
      std::erase(others, member);
      Attempt without = attempt_of(others);
      const Gain loss = gain_between(without.result, attempt.result);
      if (!has_earned(without) || !loss.cured.empty() || loss.points >= least_gain_of_a_rewrite) continue;
      members = std::move(others);
      attempt = std::move(without);
    }
    return conclude(attempt);
  }

  Attempt attempt_of(const std::vector<const Rewrite*>& rewrites) {
    Attempt attempt{.result = best_};
    for (const Rewrite* rewrite : rewrites) {
      extend(attempt, *rewrite);
    }
    return attempt;
  }

  // Returns false, and leaves the attempt as it was, if the rewrite does not apply.
  bool extend(Attempt& attempt, const Rewrite& rewrite, const std::set<std::string>& spared = {}) {
    const Candidate& source = attempt.result;
    const auto folder = std::make_shared<TemporaryDirectory>(request_.cache_directory);
    enter(Stage::rewrite);
    RewriteRequest request = request_for(rewrite, source);
    request.destination = folder->path();
    request.spared.assign(spared.begin(), spared.end());
    RewriteAnswer answer = rewriter().ask(request);
    if (answer.declined) {
      if (attempt.steps.empty())
        record({.rewrite = &rewrite}, {.status = RewriteStatus::dropped, .reason = *answer.declined});
      return false;
    }
    Candidate next{.parts = source.parts};
    std::vector<PartRole> roles = answer.parts;
    roles.push_back(PartRole::model);
    for (const PartRole role : roles) {
      const std::filesystem::path path = folder->path() / (name_of(role) + ".mlpackage");
      next.parts[role] = {
          .folder = folder, .path = path, .description = describe_any_model(path, ModelFormat::mlpackage)};
    }
    prover_.look_at(next);
    attempt.result = std::move(next);
    attempt.steps.push_back({.rewrite = &rewrite, .answer = std::move(answer)});
    return true;
  }

  RewriteRequest request_for(const Rewrite& rewrite, const Candidate& source) const {
    const Call call = source.calls.contains(rewrite.name) ? source.calls.at(rewrite.name) : Call();
    const std::set<std::string>& flagged = cuts_the_model(rewrite) ? source.ops_on_the_cpu : call.ops;
    // Ops keep their names, so the latest run's figures also serve a model that has not been run.
    RewriteRequest request{.module = fmt::format("{}.{}", name_of(rewrite.group), rewrite.name),
                           .source = source.model().path,
                           .codes = {call.codes.begin(), call.codes.end()},
                           .flagged = {flagged.begin(), flagged.end()},
                           .functions = prover_.fixed_functions(),
                           .extremes = source.was_run ? source.extremes : best_.extremes,
                           .newest_version = specification_version_of(job_.min_os)};
    const ModelDescription& model = source.model().description;
    for (const Signature& function :
         model.functions.value_or(std::vector<Signature>{{.name = "main", .inputs = model.inputs}})) {
      for (const Feature& input : function.inputs) {
        if (input.values) request.hints[function.name][input.name] = *input.values;
      }
    }
    return request;
  }

  bool has_earned(const Attempt& attempt) const {
    const Gain gain = gain_between(best_, attempt.result);
    // Whoever asks for a cut wants it even if the part that goes is cheap.
    const bool is_a_cut = attempt.steps.size() == 1 && cuts_the_model(*attempt.steps.front().rewrite);
    return !gain.cured.empty() || (is_a_cut ? gain.points > 0 : gain.points >= least_gain_of_a_rewrite);
  }

  // Runs the attempt, cures what it has caused where a rewrite can, and then keeps or drops it.
  bool conclude(Attempt& attempt) {
    std::optional<std::string> objection = run(attempt);
    while (!objection && extend_by_a_cure(attempt)) {
      objection = run(attempt);
    }
    if (!objection) objection = objection_to(attempt.result);
    if (!objection && !has_earned(attempt)) {
      drop_as_unprofitable(attempt);
      return false;
    }
    const Gain gain = gain_between(best_, attempt.result);
    for (const Step& step : attempt.steps) {
      const std::string own_gain =
          step.added_for.empty()
              ? gain_text(gain, best_, attempt.result)
              : fmt::format("It cures {}, which showed only after {}.", fmt::join(step.added_for, " and "),
                            attempt.steps.front().rewrite->name);
      record(step, {.status = objection ? RewriteStatus::dropped : RewriteStatus::kept,
                    .reason = objection.value_or(own_gain) + company_text(attempt, step),
                    .cured = objection ? std::vector<std::string>() : gain.cured,
                    .agreement = worst_agreement_of(attempt.result),
                    .float32_agreement = worst_agreement_of(attempt.result, &OutputProof::wide)});
    }
    if (!objection) best_ = std::move(attempt.result);
    return !objection;
  }

  std::optional<std::string> run(Attempt& attempt) {
    enter(Stage::prove);
    try {
      prover_.run(attempt.result);
      return std::nullopt;
    } catch (const Error& error) {
      return fmt::format("The rewritten model cannot be run. {}", error.what());
    }
  }

  bool extend_by_a_cure(Attempt& attempt) {
    const std::vector<std::string> caused = gain_between(best_, attempt.result).caused;
    return std::ranges::any_of(every_rewrite(), [&](const Rewrite& rewrite) {
      const auto call = attempt.result.calls.find(rewrite.name);
      if (call == attempt.result.calls.end() || attempt.has(rewrite) || reason_not_to_try(rewrite))
        return false;
      std::vector<std::string> faults = caused;
      std::erase_if(faults, [&](const std::string& code) { return !call->second.codes.contains(code); });
      if (faults.empty() || !extend(attempt, rewrite)) return false;
      attempt.steps.back().added_for = std::move(faults);
      return true;
    });
  }

  std::optional<std::string> objection_to(const Candidate& candidate) {
    const std::vector<std::string> caused = gain_between(best_, candidate).caused;
    if (caused.empty()) return prover_.disagreement_of(candidate);
    const auto finding = std::ranges::find(candidate.check.findings, caused.front(), &CheckFinding::code);
    return fmt::format("The check would find something new, {}.{}", caused.front(),
                       finding == candidate.check.findings.end() ? "" : ' ' + finding->message);
  }

  // Returns whether there is any new op to spare.
  bool spare_ops_at_fault(const Candidate& candidate, std::set<std::string>& spared) const {
    const std::size_t known = spared.size();
    for (const CheckFinding& finding : candidate.check.findings) {
      if (candidate.faults.contains(finding.code) && !best_.faults.contains(finding.code))
        spared.insert(finding.ops.begin(), finding.ops.end());
    }
    return spared.size() > known;
  }

  void drop_as_unprofitable(const Attempt& attempt) {
    for (const Step& step : attempt.steps) {
      record(step, {.status = RewriteStatus::dropped,
                    .reason = fmt::format(
                        "It cures no finding, and takes the predicted share of the cost on the ANE "
                        "from {:.1f}% to {:.1f}%.",
                        best_.ane_percent, attempt.result.ane_percent)});
    }
  }

  static std::string company_text(const Attempt& attempt, const Step& step) {
    std::vector<std::string> others;
    for (const Step& other : attempt.steps) {
      if (&other != &step) others.push_back(other.rewrite->name);
    }
    return others.empty() ? "" : fmt::format(" It was applied together with {}.", fmt::join(others, " and "));
  }

  // A rewrite may be tried several times. It counts as kept if it ever was, and otherwise has its last
  // outcome.
  void record(const Step& step, RewriteOutcome outcome) {
    const std::vector<std::string>& ops = step.answer.ops;
    outcome.name = step.rewrite->name;
    outcome.summary = step.rewrite->summary;
    outcome.op_count = std::ssize(ops);
    std::ranges::copy(ops | std::views::take(most_ops_in_a_finding), std::back_inserter(outcome.ops));
    if (was_kept(outcome)) outcome.limits = step.answer.limits;
    const auto earlier = std::ranges::find(outcomes_, outcome.name, &RewriteOutcome::name);
    if (earlier == outcomes_.end() || !was_kept(*earlier)) {
      if (earlier != outcomes_.end()) outcomes_.erase(earlier);
      outcomes_.push_back(std::move(outcome));
    } else if (was_kept(outcome)) {
      merge(*earlier, outcome);
    }
  }

  static void merge(RewriteOutcome& earlier, const RewriteOutcome& later) {
    const auto add_new = [](std::vector<std::string>& all, const std::vector<std::string>& more) {
      for (const std::string& one : more) {
        if (all.size() < most_ops_in_a_finding && std::ranges::count(all, one) == 0) all.push_back(one);
      }
    };
    add_new(earlier.ops, later.ops);
    add_new(earlier.cured, later.cured);
    add_new(earlier.limits, later.limits);
    earlier.op_count += later.op_count;
    earlier.agreement = later.agreement;
    earlier.float32_agreement = later.float32_agreement;
    if (earlier.reason.find(later.reason) == std::string::npos)
      earlier.reason += " It was applied again. " + later.reason;
  }

  void note_untried() {
    for (const Rewrite& rewrite : every_rewrite()) {
      if (std::ranges::count(outcomes_, rewrite.name, &RewriteOutcome::name) > 0) continue;
      const std::optional<std::string> reason = reason_not_to_try(rewrite);
      if (reason && is_called_for(rewrite, best_)) {
        record({.rewrite = &rewrite}, {.reason = *reason});
      } else if (is_named(rewrite)) {
        record({.rewrite = &rewrite},
               {.reason = "The model has no finding, and no costly cause of fallback, that it cures."});
      }
    }
  }

  // A rewrite that was just tried is not offered again.
  ModelCheck check_of_the_result() const {
    ModelCheck check = best_.check;
    for (CheckFinding& finding : check.findings) {
      if (!finding.rewrites) continue;
      std::erase_if(*finding.rewrites,
                    [&](const std::string& name) { return !reason_not_to_try(rewrite_named(name)); });
      if (finding.rewrites->empty()) finding.rewrites.reset();
    }
    return check;
  }

  const LaunchRequest& request_;
  const JobRequest& job_;
  const std::function<void(Stage)>& announce_;
  Stage stage_ = Stage::start;
  int stages_ = 0;
  Prover prover_;
  TemporaryDirectory folder_;
  std::optional<RewriterProcess> rewriter_;
  Candidate best_;
  std::vector<const Rewrite*> unprofitable_;
  std::vector<RewriteOutcome> outcomes_;
};

}  // namespace

Fix fix_model(const LaunchRequest& request, const std::function<void(Stage)>& announce) {
  require_python_of(PythonTool::coremltools);
  return Search(request, announce).run();
}

}  // namespace aneprof
