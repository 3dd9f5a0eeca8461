#include "clients/cli/flags/input_arguments.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "clients/cli/local/typed_paths.hpp"
#include "core/text/assignment.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> by_name(const std::vector<std::string>& arguments, std::string_view flag,
                                           std::string_view form) {
  std::map<std::string, std::string> values;
  for (const std::string& argument : arguments) {
    const std::optional<Assignment> given = Assignment::parse(argument);
    if (!given) {
      throw Error(ErrorCode::invalid_request, "{} takes {}, and not {:?}.", flag, form, argument);
    }
    if (!values.emplace(given->name, given->value).second) {
      throw Error(ErrorCode::invalid_request, "{} names {:?} twice. Keep one.", flag, given->name);
    }
  }
  return values;
}

std::optional<double> to_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<InputSource> to_generated(const std::string& text) {
  if (Digest::looks_like(text)) return InputSource{.blob = Digest::parse(text)};
  if (const std::optional<double> constant = to_number(text)) return InputSource{.constant = *constant};
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) return std::nullopt;
  const std::optional<double> low = to_number(text.substr(0, dots));
  const std::optional<double> high = to_number(text.substr(dots + 2));
  if (low && high) return InputSource{.range = std::vector{*low, *high}};
  return std::nullopt;
}

Shape to_shape(const std::string& text) {
  const std::string sizes = boost::algorithm::trim_copy_if(text, boost::algorithm::is_any_of("[](), "));
  Shape shape;
  if (sizes.empty()) return shape;
  std::vector<std::string> words;
  for (std::string& word : boost::algorithm::split(words, sizes, boost::algorithm::is_any_of(",x"))) {
    boost::algorithm::trim(word);
    const auto read = std::from_chars(word.data(), word.data() + word.size(), shape.emplace_back());
    if (read.ec != std::errc() || read.ptr != word.data() + word.size()) {
      throw Error(ErrorCode::invalid_request, "{:?} is not a shape: expected sizes such as 1,3,224,224.",
                  text);
    }
  }
  return shape;
}

}  // namespace

InputArguments parse_inputs(const std::vector<std::string>& arguments,
                            const std::vector<std::string>& texts) {
  InputArguments inputs;
  for (const auto& [name, text] :
       by_name(arguments, "--input", "NAME=FILE.npy, NAME=NUMBER or NAME=LOW..HIGH")) {
    if (const std::optional<InputSource> source = to_generated(text)) {
      inputs.generated[name] = *source;
    } else if (const fs::path file = with_home_expanded(text); fs::is_regular_file(file)) {
      inputs.files[name] = file;
    } else {
      throw Error(ErrorCode::invalid_path,
                  "--input {:?}: {:?} is not a file, a number or a range such as 0..255.", name, text);
    }
  }
  for (const auto& [name, text] : by_name(texts, "--text", "NAME=TEXT")) {
    if (inputs.files.contains(name) || !inputs.generated.emplace(name, InputSource{.text = text}).second) {
      throw Error(ErrorCode::invalid_request, "Both --input and --text name {:?}. Keep one.", name);
    }
  }
  return inputs;
}

std::map<std::string, Shape> parse_shapes(const std::vector<std::string>& arguments) {
  std::map<std::string, Shape> shapes;
  for (const auto& [name, text] : by_name(arguments, "--shape", "NAME=1,3,224,224")) {
    shapes[name] = to_shape(text);
  }
  return shapes;
}

std::vector<std::map<std::string, Shape>> parse_shape_sets(const std::vector<std::string>& arguments) {
  std::vector<std::map<std::string, Shape>> sets;
  std::map<std::string, std::size_t> counts;
  for (const std::string& argument : arguments) {
    const auto [name, shape] = *parse_shapes({argument}).begin();
    if (counts[name] == sets.size()) sets.emplace_back();
    sets[counts[name]++][name] = shape;
  }
  for (const auto& [name, count] : counts) {
    if (count != 1 && count != sets.size())
      throw Error(ErrorCode::invalid_request,
                  "--shape gives {} shapes for {:?}, and {} for another input. Give one, or as many.", count,
                  name, sets.size());
    for (std::map<std::string, Shape>& set : sets) {
      set.try_emplace(name, sets.front().at(name));
    }
  }
  return sets;
}

}  // namespace aneprof
