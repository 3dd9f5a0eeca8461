#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/engines/objc/message.hpp"

// Between Foundation's values and C++'s. Nil reads as empty.
namespace aneprof::objc {

// Throws Error(invalid_input) for text that is not UTF-8.
Object make_string(const std::string& text);
Object make_file_url(const std::filesystem::path& path);
Object make_array(const std::vector<Object>& elements);
Object make_integer_array(const std::vector<std::int64_t>& integers);

std::string to_text(Id string);
std::filesystem::path to_path(Id url);
std::vector<Object> to_vector(Id array);
std::vector<std::int64_t> to_integers(Id array);

// An NSError's description, and those of the errors beneath it.
std::string error_text(Id error);

}  // namespace aneprof::objc
