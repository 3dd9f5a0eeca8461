#include "core/engines/coreai/runner_process.hpp"

namespace aneprof {

nlohmann::json CoreAiRunner::call(std::string_view name, const nlohmann::json& arguments, ErrorCode fault,
                                  std::string_view preface) {
  std::string line;
  try {
    process_.send(nlohmann::json{{"call", name}, {"arguments", arguments}}.dump());
    line = process_.receive();
  } catch (const Error& end) {
    throw Error(fault == ErrorCode::invalid_model ? fault : end.code(), "Core AI's process {}.", end.what());
  }
  nlohmann::json answer = nlohmann::json::parse(line);
  if (answer.contains("failure")) throw Error(fault, "{}{}", preface, answer["failure"].get<std::string>());
  return std::move(answer.at("result"));
}

}  // namespace aneprof
