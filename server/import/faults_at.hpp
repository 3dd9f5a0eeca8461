#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "core/values/error.hpp"

namespace aneprof {

// Runs `step`, and prefixes `place` to the message of any Error or JSON exception that it throws.
template <class Step>
void naming_faults_at(const std::string& place, Step step) {
  try {
    step();
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", place, error.what());
  } catch (const nlohmann::json::exception& exception) {
    // The message starts with the JSON library's own error code in brackets, which is dropped.
    const std::string_view text = exception.what();
    throw Error(ErrorCode::invalid_request, "{}: {}.", place, text.substr(text.find("] ") + 2));
  }
}

}  // namespace aneprof
