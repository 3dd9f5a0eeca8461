#pragma once

#include <optional>
#include <span>
#include <string>

namespace aneprof {

// Describes a kind of file that users take for a model that we can run.
struct ForeignFormat {
  const char* extension;
  const char* kind;
  const char* advice;
};

std::span<const ForeignFormat> foreign_formats();

// Returns sentences that name the kind of the file or folder, and the way to a form that we take.
std::optional<std::string> advice_on_foreign(const std::string& path);

}  // namespace aneprof
