#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// Names a file or a folder on the Hugging Face Hub, as hf://OWNER/NAME[@REVISION][/PATH].
struct HubAddress {
  // This is OWNER/NAME.
  std::string repository;
  std::string revision = "main";
  std::string path;

  static bool looks_like(std::string_view text) { return text.starts_with("hf://"); }
  // Throws Error(invalid_path).
  static HubAddress parse(const std::string& text);

  std::string text() const;
};

}  // namespace aneprof
