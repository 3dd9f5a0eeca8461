#include "core/model/coreml/chain.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/bundle/bundle.hpp"
#include "core/model/coreml/mil_text_reader.hpp"
#include "core/model/graph/weights.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> read_program_paths(const fs::path& file) {
  constexpr std::uintmax_t largest_bytes = 1 << 20;
  if (fs::file_size(file) > largest_bytes)
    throw Error(ErrorCode::invalid_model, "A chain only lists .mil files, and this one is over 1 MiB.");
  const std::string text = read_file(file);
  std::vector<std::string> paths;
  int number = 0;
  for (const auto range : std::views::split(without_byte_order_mark(text), '\n')) {
    ++number;
    const std::string line = boost::algorithm::trim_copy(std::string(range.begin(), range.end()));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string& path = paths.emplace_back(line.starts_with("./") ? line.substr(2) : line);
    if (!is_plain_relative_path(path) || format_of_name(path) != ModelFormat::mil) {
      throw Error(ErrorCode::invalid_model,
                  "Line {} is {:?}, and expected is a .mil file in or under the chain's folder.", number,
                  line.substr(0, 200));
    }
  }
  if (paths.empty() || paths.size() > max_chain_length) {
    throw Error(ErrorCode::invalid_model, "It lists {} programs, and a chain takes 1 to {}, one a line.",
                paths.size(), max_chain_length);
  }
  return paths;
}

const Feature* output_named(const Signature& program, const std::string& name) {
  const auto found = std::ranges::find(program.outputs, name, &Feature::name);
  return found == program.outputs.end() ? nullptr : &*found;
}

// Only the types and element counts must match, because a copy between surfaces moves plain bytes.
void require_fit(const Signature& giver, const Feature& output, const Signature& taker,
                 const Feature& input) {
  const auto count_of = [](const Feature& feature) {
    const Shape shape = feature.shape.value_or(Shape());
    return std::ranges::count(shape, unknown_size) > 0 ? unknown_size : element_count(shape);
  };
  if (output.dtype == input.dtype && count_of(output) == count_of(input)) return;
  throw Error(ErrorCode::invalid_model, "{:?} gives {:?} as {} {}, which does not fit {:?} of {:?}: {} {}.",
              giver.name, output.name, output.dtype.value_or(""), output.shape.value_or(Shape()), input.name,
              taker.name, input.dtype.value_or(""), input.shape.value_or(Shape()));
}

std::map<std::string, ChainLink> link_program(const std::vector<Signature>& programs, std::size_t place) {
  const Signature& program = programs[place];
  std::map<std::string, ChainLink> links;
  bool follows = place == 0;
  for (const Feature& input : program.inputs) {
    ChainLink& link = links[input.name];
    link.name = place == 0 ? input.name : program.name + '/' + input.name;
    for (std::size_t earlier = 0; earlier < place; ++earlier) {
      if (output_named(programs[earlier], input.name) != nullptr)
        link = {.program = earlier, .name = input.name};
    }
    follows = follows || link.program == place - 1;
  }
  if (!follows && !program.inputs.empty() && !programs[place - 1].outputs.empty()) {
    const auto open = std::ranges::find_if(program.inputs,
                                           [&](const Feature& input) { return !links[input.name].program; });
    if (open != program.inputs.end())
      links[open->name] = {.program = place - 1, .name = programs[place - 1].outputs.front().name};
  }
  for (const Feature& input : program.inputs) {
    if (const ChainLink& link = links[input.name]; link.program)
      require_fit(programs[*link.program], *output_named(programs[*link.program], link.name), program, input);
  }
  return links;
}

void describe_ends(CoreMlModel& chain) {
  std::vector<Signature> programs;
  for (const CoreMlModel& stage : chain.stages) {
    programs.push_back(signature_of(stage.description, std::nullopt));
    programs.back().name = stage.description.name;
  }
  const auto links = link_programs(programs);
  for (std::size_t place = 0; place < programs.size(); ++place) {
    for (const Feature& input : programs[place].inputs) {
      if (const ChainLink& link = links[place].at(input.name); !link.program)
        chain.description.inputs.emplace_back(input).name = link.name;
    }
  }
  chain.description.outputs = programs.back().outputs;
}

}  // namespace

std::vector<std::map<std::string, ChainLink>> link_programs(const std::vector<Signature>& programs) {
  std::vector<std::map<std::string, ChainLink>> links;
  links.reserve(programs.size());
  for (std::size_t place = 0; place < programs.size(); ++place) {
    links.push_back(link_program(programs, place));
  }
  return links;
}

CoreMlModel read_chain(const fs::path& file) {
  CoreMlModel chain{.description = {.type = "chain"}, .directory = file.parent_path()};
  std::set<std::string> files;
  std::map<std::string, int> uses;
  for (const fs::path path : read_program_paths(file)) {
    const bool is_new = files.insert(path).second;
    if (!fs::is_regular_file(chain.directory / path)) {
      if (is_new) {
        chain.description.problems.push_back(
            make_failure(ErrorCode::incomplete_model,
                         fmt::format("{} is missing. Send the chain with its programs.", path.string())));
      }
      continue;
    }
    CoreMlModel& stage = chain.stages.emplace_back(read_mil_text(chain.directory / path, path));
    const std::string name = fs::path(path).replace_extension();
    stage.description.name = ++uses[name] == 1 ? name : fmt::format("{}#{}", name, uses[name]);
    for (const std::string& weights : weight_files_of(stage.program.value())) {
      files.insert(path.parent_path() / weights);
    }
  }
  chain.description.external_files.emplace(files.begin(), files.end());
  if (chain.description.problems.empty()) {
    describe_ends(chain);
  } else {
    chain.stages.clear();
  }
  return chain;
}

}  // namespace aneprof
