#pragma once

#include <string>

namespace aneprof {

// Returns the kind and value of a trait that formats 5 and 6 stored as a sentence, such as `the chip "m4"`.
std::pair<std::string, std::string> trait_of_sentence(const std::string& sentence);

}  // namespace aneprof
