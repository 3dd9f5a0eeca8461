#include <doctest/doctest.h>

#include "core/fleet/traits.hpp"
#include "server/store/sql/trait_sentences.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("migrations");

TEST_CASE("each sentence that format 5 stored for a trait gives that trait") {
  using Pair = std::pair<std::string, std::string>;
  CHECK(trait_of_sentence("a Neural Engine") == Pair("neural_engine", ""));
  CHECK(trait_of_sentence(R"(the OS version "15.2")") == Pair("os_version", "15.2"));
  CHECK(trait_of_sentence(R"(the engine "coreml")") == Pair("engine", "coreml"));
  CHECK(trait_of_sentence(R"(the engine "coreml" first for an .mlpackage)") ==
        Pair("default_engine", default_engine_trait("coreml", ModelFormat::mlpackage).value));
  for (const std::string label : {"quiet", R"(a "b" first for an .c\)", "\t\x01é\u00a0\u2028\U000e0001"}) {
    CHECK(trait_of_sentence(fmt::format("the label {:?}", label)) == Pair("label", label));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
