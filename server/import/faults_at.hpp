#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "core/values/error.hpp"

namespace aneprof {

// Runs `step`, and puts the place before whatever it finds wrong.
template <class Step>
void naming_faults_at(const std::string& place, Step step) {
  try {
    step();
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", place, error.what());
  } catch (const nlohmann::json::exception& exception) {
    // The text opens with the library's own code, in brackets.
    const std::string_view text = exception.what();
    throw Error(ErrorCode::invalid_request, "{}: {}.", place, text.substr(text.find("] ") + 2));
  }
}

}  // namespace aneprof
