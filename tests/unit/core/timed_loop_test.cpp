#include "core/measure/timed_loop.hpp"

#include <doctest/doctest.h>

namespace aneprof {
namespace {

struct CountingModel : LoadedModel {
  int predictions = 0;

  void set_inputs(InputValues /*inputs*/) override {}
  void predict() override { ++predictions; }
  std::vector<NamedTensor> outputs() override { return {}; }
};

TEST_CASE("warm-up predictions run and are not among the samples") {
  CountingModel model;
  CHECK(time_predictions(model, {.iterations = 3, .warmup_iterations = 5}).size() == 3);
  CHECK(model.predictions == 8);
}

TEST_CASE("a set number of iterations ignores the budget") {
  CountingModel model;
  CHECK(time_predictions(model, {.iterations = 2, .budget_s = 3600.0}).size() == 2);
}

TEST_CASE("a budget gives from ten to ten thousand samples") {
  CountingModel model;
  CHECK(time_predictions(model, {.budget_s = 0.0}).size() == 10);
  CHECK(time_predictions(model, {.budget_s = 3600.0}).size() == 10'000);
}

}  // namespace
}  // namespace aneprof
