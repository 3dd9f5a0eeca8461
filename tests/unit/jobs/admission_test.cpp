#include <doctest/doctest.h>

#include "tests/unit/jobs/test_lab.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("jobs");

TEST_CASE_FIXTURE(TestLab, "a profile is stored with the defaults that depend on the daemon and the engine") {
  const JobRequest stored = admit_job(request()).request;
  CHECK(stored.cold == true);
  CHECK(stored.warmup_s == 0.2);
  CHECK(stored.timeout_s == limits.max_job_s);
  CHECK(launcher.kinds().empty());
}

TEST_CASE_FIXTURE(TestMac, "a model for Core ML warms up for longer") {
  CHECK(admit_job(package()).request.warmup_s == 1);
}

TEST_CASE_FIXTURE(TestLab, "a time over the daemon's limit is refused, and the plan's is cut") {
  CHECK(has(refusal(request(R"({"timeout_s": 9999})")), "--max-job-s"));
  CHECK(admit_job(request(R"({"plan_timeout_s": 9999})")).request.plan_timeout_s == limits.max_launch_s);
}

TEST_CASE_FIXTURE(TestLab, "the path at which a client found its model is not stored") {
  const Digest id = admit_job(request()).model.id;
  CHECK_FALSE(admit_job(request({.id = id, .origin = "/home/jane/net.onnx"})).request.model.origin);
}

TEST_CASE_FIXTURE(TestLab, "an engine that is misspelt or unavailable is refused with the reason") {
  CHECK(has(refusal(request(R"({"engine": "onxruntime"})")), R"(Did you mean "onnxruntime"?)"));
  CHECK(has(refusal(request(R"({"engine": "coreml"})")), "This is no Mac."));
}

TEST_CASE_FIXTURE(TestLab, "another engine's option is refused") {
  CHECK(has(refusal(request(R"({"engine_options": {"reshape_frequency": "infrequent"}})")),
            "is for the coreml engine"));
}

TEST_CASE_FIXTURE(TestLab, "a job needs the machine that it asks for, and on one machine nothing else") {
  CHECK(has(refusal(request(R"({"on": {"chip": "m1", "labels": ["quiet"]}})")),
            R"(no_machine: No machine has the chip "m1" and the label "quiet".)"));
  const Routing routing = admit_job(request(R"({"on": {"labels": ["quiet"]}})")).routing;
  CHECK(routing.needs == Traits{Trait(TraitKind::label, "quiet")});
  CHECK(routing.affinity == Affinity::none);
}

TEST_CASE_FIXTURE(TestLab,
                  "a model that cannot run is refused and not stored, but its fallback is predicted") {
  launcher.on(
      LaunchKind::inspect, [](const auto& /*request*/, const auto& /*control*/, LaunchResult& result) {
        result.model.value().runnable = false;
        result.model.value().problems = {make_failure(ErrorCode::incomplete_model, "It has no weights.")};
      });
  CHECK(refusal(request()) == "incomplete_model: net.onnx: It has no weights.");
  CHECK(blobs.list().empty());
  CHECK(admit_job(request(R"({"kind": "fallback"})")).outcome.value().state == JobState::succeeded);
}

TEST_CASE_FIXTURE(TestLab, "inputs are checked before the queue, and only if the request sets some") {
  launcher.fail(LaunchKind::check_inputs, ErrorCode::invalid_input);
  CHECK(refusal(request()).empty());
  CHECK(refusal(request(R"({"shapes": {"x": [2]}})")).starts_with("invalid_input"));
}

TEST_CASE_FIXTURE(TestLab, "an input's file must be stored") {
  JobRequest wanted = request();
  wanted.inputs["x"].blob = Digest();
  CHECK(refusal(wanted).starts_with("missing_blob"));
}

TEST_CASE_FIXTURE(TestLab, "accuracy needs an ML Program, and a least SNR turns it on") {
  CHECK(has(refusal(request(R"({"accuracy": true})")), "needs an ML Program"));
  CHECK(admit_job(request(model("10", "net.mlmodel"), R"({"min_snr_db": 40})")).request.accuracy);
}

TEST_CASE_FIXTURE(TestLab, "gates without a base are refused, since nothing would be checked") {
  for (const JobKind kind : {JobKind::profile, JobKind::doctor, JobKind::fallback}) {
    JobRequest wanted = request(R"({"gates": ["predict_ms"]})");
    wanted.kind = kind;
    CHECK(has(refusal(wanted), "need a base"));
  }
}

TEST_CASE_FIXTURE(TestLab, "a base and the kind compare go together") {
  CHECK(has(refusal(request(R"({"kind": "compare"})")), R"(Add "base")"));
  JobRequest profile = comparison("10", "11");
  profile.kind = JobKind::profile;
  CHECK(has(refusal(profile), R"(Add "kind": "compare")"));
}

TEST_CASE_FIXTURE(TestLab, "fields that were set in vain are named") {
  const std::string warnings = text_of(
      admit_job(request(R"({"pairs": 4, "interleave": false, "chip": "m1", "detailed": true})")).warnings);
  CHECK(has(warnings, "`pairs`, `interleave` were not used."));
  CHECK(has(warnings, "`chip` was not used."));
  CHECK(has(warnings, "`detailed` was taken as `ops`"));
  CHECK(admit_job(request()).warnings.empty());
}

TEST_CASE_FIXTURE(TestLab, "a field that a kind neither uses nor explains is still named") {
  const JobRequest wanted = request(R"({"kind": "fallback", "launches": 5, "seed": 1})");
  CHECK(text_of(FieldCheck(wanted, defaults, Arrival::alone).finish(JobKind::fallback)) ==
        "`launches` was not used. A fallback job has no use for it.");
}

TEST_CASE_FIXTURE(TestLab, "a comparison's base is stored by its id and name") {
  const JobRequest stored = admit_job(comparison("10", "11")).request;
  CHECK(stored.base.value().name == "base");
  CHECK(stored.base.value().id);
  CHECK_FALSE(stored.base.value().path);
  CHECK_FALSE(stored.pairs);
  CHECK(stored.cold == false);
}

TEST_CASE_FIXTURE(TestLab, "a comparison refuses what only a profile can do") {
  for (const char* fields : {R"({"cold": true})", R"({"save_outputs": true})"}) {
    CHECK(has(refusal(comparison("10", "11", fields)), "A compare job takes neither"));
  }
}

TEST_CASE_FIXTURE(TestLab, "a base by its commit is what a main branch recorded there") {
  const Job recorded = run(request(R"({"context": {"branch": "main", "commit": "c1"}})"));
  run(request(model("20"), R"({"context": {"branch": "topic", "commit": "c2"}})"));
  CHECK(admit_job(request(model("30"), R"({"kind": "compare", "base": {"commit": "c1"}})"))
            .request.base.value()
            .id == recorded.model.id);
  CHECK(refusal(request(model("30"), R"({"kind": "compare", "base": {"commit": "c2"}})"))
            .starts_with("not_found"));
}

TEST_CASE_FIXTURE(TestLab, "an unrelated model of the same name gets a history of its own") {
  CHECK_FALSE(admit_job(request(model("10", "asr/net.onnx"))).request.context.benchmark);
  CHECK(admit_job(request(model("20", "tts/net.onnx"))).request.context.benchmark == "tts/net");
}

TEST_CASE_FIXTURE(TestLab, "without a Neural Engine, a fallback is predicted at once") {
  const JobOutcome outcome = admit_job(request(R"({"kind": "fallback", "chip": "m2"})")).outcome.value();
  CHECK(outcome.result.value().fallback.value().chip == Chip::m2);
  CHECK(outcome.result.value().reproduce.value().ends_with("--predict --chip=m2"));
  const NewJob shaped = admit_job(request(R"({"kind": "fallback", "shapes": {"x": [2]}})"));
  CHECK(shaped.outcome.value().result.value().reproduce.value().ends_with("--shape=x=2"));
}

TEST_CASE_FIXTURE(TestMac, "with a Neural Engine, a fallback is queued, unless it names another engine") {
  const NewJob job = admit_job(package(R"({"kind": "fallback"})"));
  CHECK_FALSE(job.outcome);
  CHECK(job.request.compute_units == std::vector{ComputeUnits::cpu_and_neural_engine});
  CHECK(admit_job(package(R"({"kind": "fallback", "engine": "onnxruntime"})")).outcome);
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
