#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "core/documents/job.hpp"
#include "core/json/json_text.hpp"
#include "core/text/suggestion.hpp"
#include "core/values/error.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {
namespace {

TEST_CASE("the ways that tools write a time give the same moment") {
  for (const char* text : {"2026-03-01T00:00:00Z", "2026-03-01", "2026-03-01t01:00:00.000+01:00",
                           "2026-02-28 19:00:00 -0500", "2026-03-01T05:30:00 05:30"}) {
    CAPTURE(text);
    CHECK(Timestamp::parse(text).text() == "2026-03-01T00:00:00.000000Z");
  }
}

TEST_CASE("a time with no zone, or one that never was, is refused") {
  for (const char* text : {"2026-03-01T00:00:00", "2026-02-29", "2026-03-01T24:00:00Z", "01/03/2026", ""}) {
    CAPTURE(text);
    CHECK_THROWS_AS(Timestamp::parse(text), Error);
  }
}

TEST_CASE("a time survives being written and read") {
  std::mt19937_64 random(0);
  std::uniform_int_distribution<std::int64_t> any_time(-4'000'000'000'000'000, 4'000'000'000'000'000);
  for (int trial = 0; trial < 200; ++trial) {
    const Timestamp time(any_time(random));
    CHECK(Timestamp::parse(time.text()).microseconds() == time.microseconds());
  }
}

TEST_CASE("JSON is written whole, whatever the text or the number") {
  const std::map<std::string, Shape> shapes = {{"a,", {}}, {"q\"\\\n\x7f", {1, -2}}, {"\xc3\xa9\xff", {0}}};
  CHECK(to_json_text(shapes) == "{\"a,\":[],\"q\\\"\\\\\\n\x7f\":[1,-2],\"\xc3\xa9\xef\xbf\xbd\":[0]}");
  CHECK(to_json_text(std::map<std::string, Shape>()) == "{}");
  CHECK(to_json_text(std::vector{1.0, 0.1, 1e-7, std::nan(""), HUGE_VAL}) == "[1.0,0.1,1e-07,null,null]");
}

TEST_CASE("a near miss gets one suggestion, and anything else the whole list") {
  CHECK(suggest("lanches", {"iterations", "launches"}) == "Did you mean \"launches\"?");
  CHECK(suggest("CPU_AND_NE", {"cpu_and_gpu", "cpu_and_neural_engine"}) ==
        "Did you mean \"cpu_and_neural_engine\"?");
  CHECK(suggest("baseline", {"base", "model"}) == "Did you mean \"base\"?");
  CHECK(suggest("colour", {"iterations", "launches"}) == "Choose from: iterations, launches.");
}

}  // namespace
}  // namespace aneprof
