#include "core/model/graph/weights.hpp"

#include "core/model/coreml/mil_text_reader.hpp"
#include "core/model/graph/decompress.hpp"
#include "core/system/files.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace aneprof {
namespace {

void load_weight(const Operation& operation, Weights& weights) {
  for_each_constant(operation, [&](const Constant& constant) {
    if (std::holds_alternative<BlobLocation>(constant.content)) weights.load(constant).numbers();
  });
  if (!operation.type.starts_with("constexpr_")) return;
  const auto load = [&](const std::string& name) -> std::optional<Tensor> {
    const Constant* constant = operation.attribute(name);
    if (const auto input = operation.inputs.find(name);
        input != operation.inputs.end() && !input->second.empty())
      constant = std::get_if<Constant>(&input->second.front());
    return constant == nullptr ? std::nullopt : std::optional(weights.load(*constant));
  };
  for (std::size_t output = 0; output < operation.outputs.size(); ++output) {
    // A few bytes may rightly unpack to more than the fuzzer's memory.
    constexpr std::int64_t most_elements = 1 << 16;
    if (element_count(operation.outputs[output].type.shape.value_or(Shape())) <= most_elements)
      decompress(operation, output, load);
  }
}

}  // namespace

// The input is a program, a zero byte, and its weight file.
void try_input(std::string_view bytes) {
  static const TemporaryDirectory folder(std::filesystem::temp_directory_path());
  const std::size_t end = bytes.find('\0');
  if (end == std::string_view::npos) return;
  std::filesystem::create_directory(folder.path() / "weights");
  write_file(folder.path() / "model.mil", bytes.substr(0, end));
  write_file(folder.path() / "weights/weight.bin", bytes.substr(end + 1));
  const Program program = read_mil_text(folder.path() / "model.mil", "model.mil").program.value();
  Weights weights(folder.path());
  weights.find_problems(program);
  for (const auto& [name, function] : program.functions) {
    for_each_operation(function.body, [&](const Operation& operation) { load_weight(operation, weights); });
  }
}

}  // namespace aneprof
