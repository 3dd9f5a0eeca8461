#include <doctest/doctest.h>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/history_text.hpp"
#include "core/report/text/job_list_text.hpp"
#include "core/report/text/text_report.hpp"

namespace aneprof {
namespace {

// The figures are made up, to exercise the layout.
Job sample_job() {
  const Machine machine{.name = "lab",
                        .os = "Linux",
                        .os_version = "12",
                        .os_build = "6.1",
                        .chip = "Test CPU",
                        .cpu_count = 8,
                        .memory_bytes = std::int64_t{16} << 30,
                        .engines = {{.name = "onnxruntime", .version = "1.0"}}};
  const ModelDescription model{
      .name = "encoder",
      .type = "ml_program",
      .size_bytes = 2'500'000,
      .metadata = {.author = "aneprof"},
      .precision = "float16",
      .inputs = {{.name = "audio",
                  .kind = FeatureKind::tensor,
                  .dtype = "float32",
                  .shape = Shape{1, 80},
                  .shape_range = std::vector<SizeRange>{{.min = 1, .max = 1}, {.min = 10}}}},
      .outputs = {
          {.name = "y", .kind = FeatureKind::tensor, .dtype = "float16", .shape = Shape{unknown_size}}}};
  const Measurement measured{
      .engine = "onnxruntime",
      .status = MeasurementStatus::ok,
      .warm_compile_ms = 1234.5,
      .predict =
          PredictStatistics{.median_ms = 4.826, .min_ms = 4.7, .max_ms = 10, .launches = 3, .samples = 1500},
      .peak_memory_bytes = 52'400'000,
      .placement = Placement{.by_count = {.cpu = 100}},
      .operations =
          std::vector<OperationResult>{
              {.name = "fused", .type = "relu", .device = Device::cpu},
              {.name = "b", .type = "add", .device = Device::cpu, .time_ms = 1, .cost_percent = 25},
              {.name = "a", .type = "conv", .device = Device::cpu, .time_ms = 3, .cost_percent = 75}},
      .warnings = {{.message = "It drifted."}}};
  const Measurement failed{
      .engine = "onnxruntime",
      .compute_units = ComputeUnits::all,
      .error =
          Failure{.detail = "It crashed.", .launch = "cold", .stage = "load", .stderr_tail = "one\ntwo\n"}};
  return {.id = "j1",
          .state = JobState::succeeded,
          .model = {.name = "encoder"},
          .result = JobResult{.machine = machine, .model = model, .measurements = {measured, failed}}};
}

Job queued_job() {
  return {.id = "j2", .queue_position = 4, .model = {.name = "decoder"}};
}

TEST_CASE("the text report") {
  CHECK("\n" + text_report({sample_job(), queued_job()}) == R"(
Machine lab: Test CPU, 8 cores, 16 GiB, Linux 12 (6.1)

encoder (ml_program, 2.50 MB)
  Author     aneprof
  Precision  float16
  Inputs     audio  float32 [1, 80] within [1, 10..]
  Outputs    y      float16 [?]

  Compute units     CPU   GPU   ANE  Cold compile  Warm compile  Predict   Memory
  cpu_only       100.0%  0.0%  0.0%             -       1234 ms  4.83 ms  52.4 MB
  all            failed

  cpu_only:  1,500 predictions in 3 launches, from 4.70 ms to 10.0 ms.
  cpu_only:  Warning: It drifted.
  all:       It crashed. (cold launch, load stage)
             stderr: one
             stderr: two
  These are not Core ML's timings: onnxruntime 1.0 ran the model, lowered to ONNX in float32.

  Ops with cpu_only, slowest first. The profiler's own cost is part of these times.
     Time  Share  Device  Type  Op
  3.00 ms  75.0%  cpu     conv  a
  1.00 ms  25.0%  cpu     add   b
        -      -  cpu     relu  fused
  An op with no time was fused into another, optimised away, or in a branch not taken.
  Job j1 finished.

decoder
  Job j2 is queued, in place 4.
)");
}

TEST_CASE("the list of jobs") {
  CHECK("\n" + job_list_text({queued_job(), sample_job()}) == R"(
Job  Submitted             State      Model    Result
j2   1970-01-01T00:00:00Z  queued     decoder  place 4 in the queue
j1   1970-01-01T00:00:00Z  succeeded  encoder  4.83 ms (onnxruntime, cpu_only)
)");
}

TEST_CASE("the history") {
  const Series series{
      .project = "asr",
      .benchmark = "encoder",
      .engine = "onnxruntime",
      .shapes = {{"audio", {1, 160}}},
      .machine = "lab",
      .branch = "main",
      .points = {{.job = "j1", .commit = std::string(40, 'a'), .value = 4}, {.job = "j2", .value = 5}}};
  CHECK("\n" + history_text({series}) == R"(
asr / encoder: onnxruntime (not Core ML), cpu_only, machine lab, branch main, audio [1, 160]
  Time                  Commit        predict_ms  Change  Job
  1970-01-01T00:00:00Z  aaaaaaaaaaaa     4.00 ms          j1
  1970-01-01T00:00:00Z  -                5.00 ms  +25.0%  j2
)");
}

TEST_CASE("columns line up around wide and accented names") {
  Table table({Align::left, Align::left});
  table.add({"音声", "1"});
  table.add({"café", "2"});
  table.add({"plain", "3"});
  CHECK(table.text() == "音声   1\ncafé   2\nplain  3\n");
}

TEST_CASE("text is escaped only if it could drive a terminal") {
  CHECK(printable(R"(naïve "name" C:\models)") == R"(naïve "name" C:\models)");
  CHECK(printable("a\nb\x1b[2J\xff") == R"("a\nb\x1b[2J\xff")");
}

TEST_CASE("a number keeps three digits, and a share is never rounded to all or nothing") {
  CHECK(milliseconds_text(0.012345) == "0.0123 ms");
  CHECK(milliseconds_text(99.96) == "100 ms");
  CHECK(bytes_text(999'600) == "1.00 MB");
  CHECK(percent_text(99.99) == ">99.9%");
  CHECK(percent_text(0.01) == "<0.1%");
}

}  // namespace
}  // namespace aneprof
