#include "server/queue/base_comparison.hpp"

#include "core/diff/description_diff.hpp"
#include "core/gates/budget_gates.hpp"
#include "core/gates/model_gates.hpp"
#include "core/values/commit_hash.hpp"
#include "server/jobs/admission/admission.hpp"
#include "server/jobs/job_kinds.hpp"

namespace aneprof {

std::optional<NewJob> compare_with_record(NewJob profile, const FoundRecord& found, bool compare_unchanged,
                                          BaseFinder& finder, const AdmissionContext& admission,
                                          BatchEntry& entry) {
  const Record& record = found.record;
  const std::string commit = commit_text(record.commit);
  const ModelDescription model = admission.models.describe(profile.model.id);
  entry.base_commit = record.commit;
  entry.commits_before_merge_base = found.steps_back;
  if (!compare_unchanged && finder.has_content_of(record, profile.model.id)) {
    entry.action = EntryAction::unchanged;
    for (const std::string& name : profile.request.gates.value_or(default_gates(model, model, true))) {
      entry.gates.push_back(
          {.name = name, .status = GateStatus::passed, .detail = "The model is the same as its base."});
    }
    // The profile still runs if the request wants the model's accuracy or outputs, or has budgets.
    const bool is_wanted =
        profile.request.accuracy || profile.request.save_outputs || has_budgets(profile.request);
    return is_wanted ? std::optional(std::move(profile)) : std::nullopt;
  }

  entry.action = EntryAction::no_base;
  const std::optional<Digest> base = finder.usable_model_of(record);
  if (!base) {
    entry.detail = fmt::format(
        "Its base was recorded at {0}, but that model was deleted, cleaned up or damaged since. Run the "
        "suite at {0} to "
        "send it again, or merge a newer commit of the target branch.",
        commit);
    return profile;
  }
  JobRequest comparison = profile.request;
  comparison.kind = JobKind::compare;
  comparison.model = {.id = profile.model.id, .name = profile.model.name, .hub = profile.request.model.hub};
  comparison.base = BaseReference{.id = *base, .name = record.model.name + '@' + commit};
  comparison.cold.reset();
  try {
    NewJob job = admit(comparison, admission, Arrival::in_a_suite);
    job.warnings = std::move(profile.warnings);
    entry.action = EntryAction::compared;
    return job;
  } catch (const Error& error) {
    if (is_the_daemons_trouble(error)) throw;
    entry.detail = fmt::format(
        "Its base cannot run with these settings: {} If the change of interface is intended, "
        "accept the gate `base`.",
        error.what());
    if (!profile.request.gates || has_gate(profile.request, interface_gate))
      entry.gates.push_back(interface_gate_of(diff_descriptions(admission.models.describe(*base), model)));
    return profile;
  }
}

}  // namespace aneprof
