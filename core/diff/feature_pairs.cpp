#include "core/diff/feature_pairs.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace aneprof {
namespace {

// coremltools gives such a name, as "var_812", to an output that was given none.
bool is_numbered(std::string_view name) {
  return name.starts_with("var_") && name.find_first_not_of("0123456789", 4) == std::string_view::npos;
}

bool look_alike(const Feature& one, const Feature& other) {
  const auto is_open = [](const Feature& feature) {
    return !feature.shape || std::ranges::count(*feature.shape, unknown_size) > 0;
  };
  return one.kind == other.kind &&
         (is_open(one) || is_open(other) ||
          without_unit_axes(one.shape.value()) == without_unit_axes(other.shape.value()) ||
          accepts_shape(one, other.shape.value()) || accepts_shape(other, one.shape.value()));
}

}  // namespace

std::vector<FeaturePair> pair_features(const std::vector<Feature>& base,
                                       const std::vector<Feature>& candidate) {
  std::map<std::string_view, std::size_t> left;
  for (std::size_t place = 0; place < candidate.size(); ++place) {
    left.emplace(candidate[place].name, place);
  }
  // One output's new number may be another's old one.
  const bool were_numbered_anew =
      base.size() == candidate.size() && std::ranges::any_of(base, [&](const Feature& feature) {
        return is_numbered(feature.name) && !left.contains(feature.name);
      });
  std::vector<FeaturePair> pairs;
  for (const Feature& feature : base) {
    FeaturePair& pair = pairs.emplace_back(FeaturePair{.base = pairs.size()});
    if (were_numbered_anew && is_numbered(feature.name)) continue;
    if (const auto namesake = left.extract(feature.name)) pair.candidate = namesake.mapped();
  }
  std::vector<std::size_t> unpaired;
  std::ranges::copy(std::views::values(left), std::back_inserter(unpaired));
  std::ranges::sort(unpaired);
  for (FeaturePair& pair : pairs) {
    if (pair.candidate) continue;
    const auto renamed = std::ranges::find_if(unpaired, [&](std::size_t place) {
      return (base.size() == 1 && candidate.size() == 1) ||
             look_alike(base[pair.base.value()], candidate[place]);
    });
    if (renamed == unpaired.end()) continue;
    pair.candidate = *renamed;
    unpaired.erase(renamed);
  }
  for (const std::size_t place : unpaired) {
    pairs.push_back({.candidate = place});
  }
  return pairs;
}

Shape without_unit_axes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

std::optional<std::vector<SizeRange>> allowed_sizes(const Feature& feature) {
  if (feature.shape_range || !feature.shape) return feature.shape_range;
  std::vector<SizeRange> ranges;
  for (const std::int64_t size : *feature.shape) {
    ranges.push_back(size == unknown_size ? SizeRange() : SizeRange{.min = size, .max = size});
  }
  return ranges;
}

bool accepts_shape(const Feature& feature, const Shape& shape) {
  if (feature.enumerated_shapes) return std::ranges::count(*feature.enumerated_shapes, shape) > 0;
  const auto ranges = allowed_sizes(feature);
  const auto within = [](std::int64_t size, const SizeRange& range) {
    return size >= range.min && size <= range.max.value_or(size);
  };
  return !ranges || std::ranges::equal(shape, *ranges, within);
}

}  // namespace aneprof
