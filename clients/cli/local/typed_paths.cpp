#include "clients/cli/local/typed_paths.hpp"

#include <cstdlib>
#include <filesystem>

namespace aneprof {

std::string with_home_expanded(const std::string& path) {
  const char* home = std::getenv("HOME");
  return path.starts_with("~/") && home != nullptr ? home + path.substr(1) : path;
}

bool names_a_job(const std::string& argument) {
  constexpr std::size_t uuid_length = 36;
  return argument.size() == uuid_length &&
         argument.find_first_not_of("0123456789abcdef-") == std::string::npos &&
         !std::filesystem::exists(argument);
}

}  // namespace aneprof
