#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/engines/objc/message.hpp"

// These functions convert between Foundation's values and C++ values. Nil converts to an empty value.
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

// Returns an NSError's description, followed by the descriptions of its underlying errors.
std::string error_text(Id error);

}  // namespace aneprof::objc
