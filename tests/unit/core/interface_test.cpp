#include <doctest/doctest.h>

#include "core/diff/description_diff.hpp"
#include "core/diff/upper_bound.hpp"
#include "core/gates/model_gates.hpp"

namespace aneprof {
namespace {

Feature tensor(const std::string& name, const Shape& shape, const std::string& dtype = "float16") {
  return {.name = name, .kind = FeatureKind::tensor, .dtype = dtype, .shape = shape};
}

Feature ranged(std::int64_t least, std::int64_t usual, std::optional<std::int64_t> most) {
  Feature feature = tensor("x", {1, usual});
  feature.shape_range = std::vector<SizeRange>{{.min = 1, .max = 1}, {.min = least, .max = most}};
  return feature;
}

bool breaks_apps(const ModelDescription& base, const ModelDescription& candidate) {
  return interface_gate_of(diff_descriptions(base, candidate)).status == GateStatus::failed;
}

TEST_CASE("an interface breaks apps if it takes less, or gives something else") {
  const Feature x = tensor("x", {1, 8});
  const Feature y = tensor("y", {1, 4});
  const ModelDescription base{.inputs = {x}, .outputs = {y}};
  Feature optional = tensor("extra", {1});
  optional.optional = true;

  CHECK_FALSE(breaks_apps(base, {.inputs = {x, optional}, .outputs = {tensor("more", {2}), y}}));
  CHECK_FALSE(breaks_apps(base, {.inputs = {ranged(1, 1, 64)}, .outputs = {y}}));
  CHECK(breaks_apps({.inputs = {ranged(1, 1, 64)}, .outputs = {y}}, base));
  CHECK(breaks_apps(base, {.inputs = {x, tensor("extra", {1})}, .outputs = {y}}));
  CHECK(breaks_apps(base, {.inputs = {tensor("x", {1, 8}, "float32")}, .outputs = {y}}));
  CHECK(breaks_apps(base, {.inputs = {x}, .outputs = {tensor("y", {1, 5})}}));
  CHECK(breaks_apps(base, {.inputs = {x}}));
}

TEST_CASE("only a rise of the minimum OS breaks apps") {
  const ModelDescription older{.specification_version = 8,
                               .minimum_os = MinimumOs{.ios = "17", .macos = "14"}};
  const ModelDescription newer{.specification_version = 9,
                               .minimum_os = MinimumOs{.ios = "18", .macos = "15"}};
  CHECK(breaks_apps(older, newer));
  CHECK_FALSE(breaks_apps(newer, older));
}

TEST_CASE("only a bounded range that starts at its lower bound is measured at its upper one") {
  const auto shapes_for = [](const Feature& input) {
    return upper_bound_shapes({.inputs = {input}}, {.upper_bound = true});
  };
  CHECK(shapes_for(ranged(1, 1, 512)) == Shapes{{"x", {1, 512}}});
  CHECK(shapes_for(ranged(1, 64, 512)).empty());
  CHECK(shapes_for(ranged(1, 1, std::nullopt)).empty());
}

}  // namespace
}  // namespace aneprof
