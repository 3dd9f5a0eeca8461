#include "core/engines/coreml/word_counts.hpp"

#include <iterator>
#include <sstream>

namespace aneprof::coreml {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::map<std::string, double> word_counts(const std::string& text) {
  std::map<std::string, double> counts;
  for (const std::string& word : words_of(text)) {
    ++counts[word];
  }
  return counts;
}

}  // namespace aneprof::coreml
