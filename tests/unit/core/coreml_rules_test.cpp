#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "core/engines/coreml/analytics.hpp"
#include "core/engines/coreml/conventions.hpp"
#include "core/engines/coreml/memory_layout.hpp"

namespace aneprof::coreml {
namespace {

using enum ComputeUnits;

TEST_CASE("a setting is offered only where its device is") {
  CHECK(describe_engine({Device::cpu, Device::gpu, Device::ane}).compute_units.size() == 4);
  CHECK(describe_engine({Device::cpu, Device::gpu}).compute_units == std::vector{cpu_only, cpu_and_gpu});
  CHECK(describe_engine({Device::cpu, Device::ane}).withheld_compute_units.contains("cpu_and_gpu"));
  CHECK(describe_engine({Device::cpu}).compute_units == std::vector{cpu_only});
}

TEST_CASE("strided memory is read in any order of axes, and never past its end") {
  const std::string memory = "adg.beh.cfi.";
  CHECK(read_strided(DataType::uint8, {3, 3}, {1, 4}, memory).bytes() == "abcdefghi");
  CHECK(read_strided(DataType::uint8, {0, 3}, {1, 4}, memory).bytes().empty());
  CHECK_THROWS_AS(read_strided(DataType::uint8, {3, 3}, {1, 5}, memory), Error);
  CHECK_THROWS_AS(read_strided(DataType::uint8, {3, 3}, {-1, 4}, memory), Error);
  CHECK_THROWS_AS(read_strided(DataType::uint8, {3, 3}, {1}, memory), Error);
}

TEST_CASE("writing strided memory leaves the gaps alone") {
  std::string memory(8, '.');
  write_strided({DataType::uint8, {2, 2}, "abcd"}, {4, 1}, memory);
  CHECK(memory == "ab..cd..");
}

TEST_CASE("pixel values are rounded and clamped") {
  std::string memory(4, '.');
  const PixelRows rows{
      .format = PixelFormat::gray, .width = 4, .height = 1, .bytes_per_row = 4, .memory = memory.data()};
  write_pixels(Tensor::of_numbers(DataType::float32, {1, 1, 1, 4}, std::vector<double>{-3, 0.6, 254.4, 300}),
               {}, rows);
  CHECK(read_pixels({}, rows).integers() == std::vector<std::int64_t>{0, 1, 254, 255});
}

TEST_CASE("analytics are read whether numbers come as numbers or as text, and strange rows are passed over") {
  const auto rows = nlohmann::json::parse(R"({
    "a": {"OpType": "ios17.conv", "OpIndex": "10", "SelectedBackend": "\"ane\"", "EstimatedRunTime": {"ane": "0.25"},
          "OpPath": [{"Type": "Function", "Name": "main"}, {"Type": "Operation", "Output": "loop"},
                     {"Type": "Block"}, {"Type": "Operation", "Output": "inner"}]},
    "b": {"OpType": "select", "OpIndex": 9, "DebugName": "select:4:12", "OpPath": [], "SelectedBackend": "e5_minimal_cpu",
          "BackendSupport": {"ane": 0, "bnns": 1}, "EstimatedRunTime": {"bnns": 0.5, "ane": "nan"}},
    "c": {"OpType": "ios18.relu", "OpPath": [{"Type": "Function", "Name": "other"}]},
    "d": {"OpType": "ios16.constexpr_lut_to_dense"},
    "e": {"OpType": 3, "OpPath": "none"},
    "f": [1],
    "g": {"OpType": "add", "OpIndex": 11, "SelectedBackend": "\"tpu\"", "ValidationMessages": null}
  })");
  const std::vector<OperationResult> read = read_analytics(rows, "main");
  REQUIRE(read.size() == 3);
  CHECK(read[0].name == "select:4:12");
  CHECK(read[0].device == Device::cpu);
  CHECK(read[0].detail->supported_backends == std::vector<std::string>{"bnns"});
  CHECK(read[0].detail->estimated_ms == std::map<std::string, double>{{"bnns", 0.5}});
  CHECK(read[1].name == "inner");
  CHECK(read[1].device == Device::ane);
  CHECK(read[1].detail->estimated_ms.at("ane") == 0.25);
  CHECK_FALSE(read[2].device);
}

TEST_CASE("Core ML's misleading complaint about functionName gets its other meaning") {
  CHECK_THROWS_WITH(throw_refusal(ErrorCode::load_failed, "load", "`.functionName` must be `nil`."),
                    doctest::Contains("Neural Engine"));
}

}  // namespace
}  // namespace aneprof::coreml
