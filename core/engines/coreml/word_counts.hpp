#pragma once

#include <map>
#include <string>
#include <vector>

// These functions turn an input's `text` into a sequence of strings or a dictionary of word counts.
namespace aneprof::coreml {

std::vector<std::string> words_of(const std::string& text);
std::map<std::string, double> word_counts(const std::string& text);

}  // namespace aneprof::coreml
