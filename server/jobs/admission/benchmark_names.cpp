#include "server/jobs/admission/benchmark_names.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "core/system/sha256.hpp"
#include "core/values/commit_hash.hpp"

namespace aneprof {
namespace {

using Owners = OwnerStore::Owners;

// The values run from the weakest to the strongest evidence that two models or suites are the same.
enum class Similarity : std::uint8_t { unrelated, alike, same_model, same_place };

// Returns the name of the nearest folder above the model that is neither generic nor temporary.
std::optional<std::string> folder_name_of(const std::optional<std::string>& origin) {
  constexpr auto plain_names =
      std::to_array<std::string_view>({"artifacts", "build", "coreml", "dist", "export", "exports", "model",
                                       "models", "out", "output", "outputs", "temp"});
  for (std::filesystem::path folder = std::filesystem::path(origin.value_or("")).parent_path();
       folder.has_relative_path(); folder = folder.parent_path()) {
    const std::string name = boost::algorithm::to_lower_copy(folder.filename().native());
    // Temporary folders, dates and hashes differ from one run to the next.
    const bool is_of_one_run = name.starts_with("tmp") || is_commit_hash(name) ||
                               name.find_first_not_of("0123456789-_.:") == std::string::npos;
    if (!is_of_one_run && std::ranges::count(plain_names, name) == 0) return folder.filename();
  }
  return std::nullopt;
}

ModelTraits traits_of(const ModelDescription& model, const std::optional<std::string>& origin) {
  ModelTraits traits{.content_id = model.content_id};
  if (origin) traits.path = digest_of_bytes(*origin);
  if (std::optional<std::string> folder = folder_name_of(origin)) {
    // Folders such as run-1 and run-2 hold versions of one model.
    std::erase_if(*folder, [](char letter) { return letter >= '0' && letter <= '9'; });
    traits.folder = *folder;
  }
  for (const Feature& input : model.inputs) {
    traits.input_names.push_back(input.name);
    traits.input_shapes.push_back(input.shape.value_or(Shape()));
  }
  for (const Feature& output : model.outputs) {
    traits.output_names.push_back(output.name);
    traits.output_shapes.push_back(output.shape.value_or(Shape()));
  }
  std::ranges::copy(std::views::keys(model.op_counts), std::back_inserter(traits.op_types));
  return traits;
}

// Returns whether the two models have at least half of their op types in common.
bool have_similar_ops(const ModelTraits& one, const ModelTraits& other) {
  std::vector<std::string> shared;
  std::ranges::set_intersection(one.op_types, other.op_types, std::back_inserter(shared));
  return 3 * shared.size() >= one.op_types.size() + other.op_types.size();
}

Similarity similarity_of(const ModelTraits& known, const ModelTraits& model, bool folders_count) {
  const auto agreements = std::ranges::count(
      std::array{known.input_names == model.input_names, known.input_shapes == model.input_shapes,
                 known.output_names == model.output_names, known.output_shapes == model.output_shapes,
                 have_similar_ops(known, model)},
      true);
  if (known.path && known.path == model.path && agreements > 0) return Similarity::same_place;
  if (known.content_id && known.content_id == model.content_id) return Similarity::same_model;
  const bool is_from_elsewhere =
      folders_count && known.folder && model.folder && known.folder != model.folder;
  return agreements >= 3 && !is_from_elsewhere ? Similarity::alike : Similarity::unrelated;
}

Similarity similarity_of(const SuitePlace& known, const SuiteManifest& suite, const ListedBenchmark& listed,
                         bool repositories_count) {
  if (repositories_count && known.root_commit && suite.root_commit && known.root_commit != suite.root_commit)
    return Similarity::unrelated;
  if (known.file == suite.file || (suite.base && known.file == suite.base->file))
    return Similarity::same_place;
  // A suite file that the repository no longer has was moved or renamed.
  if (std::ranges::count(suite.other_files, known.file) == 0) return Similarity::alike;
  return known.model_path && known.model_path == listed.path ? Similarity::same_model : Similarity::unrelated;
}

// "tts/aneprof.toml" and "tts.toml" both give "tts".
std::optional<std::string> label_of_suite(std::filesystem::path file) {
  const std::string label = file.filename() == "aneprof.toml" ? file.parent_path() : file.replace_extension();
  return label.empty() ? std::nullopt : std::optional(label);
}

std::string distinct_name(const std::string& name, const std::optional<std::string>& prefix,
                          const Owners& owners) {
  std::string distinct = prefix ? *prefix + '/' + name : name;
  for (int number = 2; std::ranges::count(owners, distinct, &BenchmarkOwner::benchmark) > 0; ++number) {
    distinct = fmt::format("{} ({})", name, number);
  }
  return distinct;
}

}  // namespace

std::string benchmark_for_model(OwnerStore& store, const JobContext& context, const ModelDescription& model,
                                const std::optional<std::string>& origin, Claim claim) {
  const std::string project = project_of(context);
  const ModelTraits traits = traits_of(model, origin);
  Owners known = store.owners_of(project, model.name);
  if (known.empty()) known.push_back({.benchmark = model.name});
  for (BenchmarkOwner& owner : known) {
    if (owner.model) continue;
    if (const auto latest = store.latest_model_of(project, owner.benchmark))
      owner.model = traits_of(*latest, std::nullopt);
  }

  std::string benchmark;
  const auto choose = [&](Owners& owners) {
    owners.resize(std::max(owners.size(), known.size()));
    for (std::size_t place = 0; place < known.size(); ++place) {
      if (owners[place].benchmark.empty()) owners[place].benchmark = known[place].benchmark;
      if (!owners[place].model) owners[place].model = known[place].model;
    }
    // Within a project that the user has named, a model may be built in another folder each time.
    const auto similarity = [&](const BenchmarkOwner& owner) {
      return owner.model ? similarity_of(*owner.model, traits, !context.project) : Similarity::alike;
    };
    auto owner = std::ranges::max_element(owners, {}, similarity);
    if (similarity(*owner) == Similarity::unrelated)
      owner = owners.insert(owners.end(),
                            {.benchmark = distinct_name(model.name, folder_name_of(origin), owners)});
    // A job that gives its model by id has no path, so the earlier path and folder are kept.
    const ModelTraits earlier = owner->model.value_or(traits);
    owner->model = traits;
    if (!origin) std::tie(owner->model->path, owner->model->folder) = std::tie(earlier.path, earlier.folder);
    benchmark = owner->benchmark;
  };
  if (claim == Claim::keep) {
    store.change(project, model.name, choose);
  } else {
    Owners copy = known;
    choose(copy);
  }
  return benchmark;
}

std::string benchmark_for_suite(OwnerStore& store, const JobContext& context, const SuiteManifest& suite,
                                const ListedBenchmark& listed, Claim claim) {
  std::string benchmark;
  const auto choose = [&](Owners& owners) {
    if (owners.empty()) owners.push_back({.benchmark = listed.name});
    const auto similarity = [&](const BenchmarkOwner& owner) {
      if (owner.suite) return similarity_of(*owner.suite, suite, listed, !context.project);
      return owner.benchmark == listed.name ? Similarity::alike : Similarity::unrelated;
    };
    auto owner = std::ranges::max_element(owners, {}, similarity);
    if (similarity(*owner) == Similarity::unrelated)
      owner = owners.insert(owners.end(),
                            {.benchmark = distinct_name(listed.name, label_of_suite(suite.file), owners)});
    // A second suite file that lists the same model, such as one for backfilling old commits, does not become
    // the benchmark's owner.
    if (!owner->suite || similarity(*owner) != Similarity::same_model)
      owner->suite =
          SuitePlace{.root_commit = suite.root_commit ? suite.root_commit
                                                      : owner->suite.value_or(SuitePlace()).root_commit,
                     .file = suite.file,
                     .model_path = listed.path};
    benchmark = owner->benchmark;
  };
  if (claim == Claim::keep) {
    store.change(project_of(context), listed.name, choose);
  } else {
    Owners owners = store.owners_of(project_of(context), listed.name);
    choose(owners);
  }
  return benchmark;
}

}  // namespace aneprof
