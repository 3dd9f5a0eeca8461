#include "core/model/onnx/onnx_reader.hpp"

#include <onnx.pb.h>

#include <algorithm>
#include <array>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/coreml/package.hpp"
#include "core/model/graph/graph.hpp"
#include "core/model/protobuf/protobuf_file.hpp"
#include "core/model/protobuf/wire.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

namespace format = onnx_format;

enum class Message : std::uint8_t { model, graph, node, attribute, tensor };

struct Step {
  Message from;
  int field;
  Message to;
};

// These fields lead from a model to its tensors.
constexpr auto steps = std::to_array<Step>({{Message::model, 7, Message::graph},
                                            {Message::graph, 1, Message::node},
                                            {Message::graph, 5, Message::tensor},
                                            {Message::node, 5, Message::attribute},
                                            {Message::attribute, 5, Message::tensor},
                                            {Message::attribute, 6, Message::graph}});

std::string without_weights(std::string_view bytes, Message message, int depth) {
  constexpr std::size_t largest_kept = 4096;
  constexpr std::array value_fields = {4, 5, 6, 7, 9, 10, 11};
  if (depth > 4 * max_nesting) refuse_deep_nesting();
  std::string kept;
  for_each_field(bytes, [&](const WireField& field) {
    const auto* step = std::ranges::find_if(
        steps, [&](const Step& one) { return one.from == message && one.field == field.number; });
    if (field.bytes.size() > largest_kept && step != steps.end()) {
      kept += encode_field(field.number, without_weights(field.bytes, step->to, depth + 1));
    } else if (message != Message::tensor || std::ranges::count(value_fields, field.number) == 0) {
      kept += field.encoded;
    }
  });
  return kept;
}

format::Model read(const std::filesystem::path& path, bool with_weights) {
  const MappedFile file(path);
  refuse_lfs_pointer(file.bytes(), "The file");
  try {
    format::Model model;
    parse_protobuf(
        with_weights ? file.bytes() : std::string_view(without_weights(file.bytes(), Message::model, 1)),
        model);
    if (model.ir_version() <= 0 || model.graph().outputs().empty())
      throw Error(ErrorCode::invalid_model, "it has no version or no outputs");
    return model;
  } catch (const Error& error) {
    throw damage_of("The file", "an ONNX model", error);
  }
}

}  // namespace

format::Model read_onnx_file(const std::filesystem::path& path) {
  return read(path, true);
}

format::Model read_onnx_outline(const std::filesystem::path& path) {
  return read(path, false);
}

void for_each_node(format::Graph& graph, const std::function<void(format::Node&)>& visit) {
  for (format::Node& node : *graph.mutable_nodes()) {
    visit(node);
    for (format::Attribute& attribute : *node.mutable_attributes()) {
      if (attribute.has_graph()) for_each_node(*attribute.mutable_graph(), visit);
    }
  }
}

}  // namespace aneprof
