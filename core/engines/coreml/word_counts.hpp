#pragma once

#include <map>
#include <string>
#include <vector>

// How an input's `text` fills a sequence or a dictionary of strings.
namespace aneprof::coreml {

std::vector<std::string> words_of(const std::string& text);
std::map<std::string, double> word_counts(const std::string& text);

}  // namespace aneprof::coreml
