#include "core/graph_diff/onnx_graph.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <onnx.pb.h>

#include <memory>
#include <unordered_map>

#include "core/model/onnx/onnx_reader.hpp"
#include "core/model/protobuf/wire.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"
#include "core/text/among.hpp"

namespace aneprof {
namespace {

// Reads the values of a model's tensors. The weights' loaders keep it alive.
class OnnxTensors {
 public:
  explicit OnnxTensors(const std::filesystem::path& path)
      : model(read_onnx_file(path)), folder_(path.parent_path()) {}

  // Returns the values as the model stores them. `spare` holds them unless they are raw bytes.
  std::string_view bytes_of(const onnx_format::Tensor& tensor, std::string& spare) {
    if (tensor.is_external()) return external_bytes(tensor);
    if (tensor.has_raw_data()) return tensor.raw_data();
    // Other tensors keep their values in a packed field, of which only the floats have a fixed width.
    constexpr std::array value_fields = {4, 5, 6, 7, 10, 11};
    for_each_field(tensor.unknown_fields(), [&](const WireField& field) {
      if (std::ranges::count(value_fields, field.number) > 0)
        spare += field.bytes.empty() ? field.encoded : field.bytes;
    });
    return spare;
  }

  Tensor value_of(const onnx_format::Tensor& tensor) {
    const DataType type = data_type_from_onnx(tensor.data_type());
    const Shape shape(tensor.shape().begin(), tensor.shape().end());
    std::string spare;
    const std::string_view bytes = bytes_of(tensor, spare);
    const bool is_raw = spare.empty() || type == DataType::float32 || type == DataType::float64;
    if (!is_raw || facts_of(type).bits < 8 || std::ssize(bytes) != byte_count(type, shape))
      throw Error(ErrorCode::unsupported_model, "The values of {:?} are in a form that is not read.",
                  tensor.name());
    return {type, shape, std::string(bytes)};
  }

  onnx_format::Model model;

 private:
  std::string_view external_bytes(const onnx_format::Tensor& tensor) {
    std::map<std::string, std::string> entries;
    for (const onnx_format::Entry& entry : tensor.external_data()) {
      entries[entry.key()] = entry.value();
    }
    const std::string name = std::filesystem::path(entries["location"]).lexically_normal();
    if (!is_plain_relative_path(name) || !std::filesystem::is_regular_file(folder_ / name)) return {};
    const std::string_view file = files_.try_emplace(name, folder_ / name).first->second.bytes();
    const std::size_t offset = std::strtoull(entries["offset"].c_str(), nullptr, 10);
    return file.substr(
        std::min(offset, file.size()),
        entries.contains("length") ? std::strtoull(entries["length"].c_str(), nullptr, 10) : file.size());
  }

  std::filesystem::path folder_;
  std::map<std::string, MappedFile> files_;
};

bool takes_learned_weights(const std::string& type) {
  return type.ends_with("Normalization") ||
         is_among(type, {"Conv", "ConvTranspose", "Gemm", "GRU", "LSTM", "MatMul", "RNN"});
}

class OnnxGraphReader {
 public:
  explicit OnnxGraphReader(const std::filesystem::path& path)
      : tensors_(std::make_shared<OnnxTensors>(path)) {}

  OpGraph read() && {
    onnx_format::Graph& source = *tensors_->model.mutable_graph();
    add_initializers(source);
    for (const onnx_format::Variable& input : source.inputs()) {
      if (constants_.contains(input.name())) continue;
      values_[input.name()] = graph_.nodes.size();
      graph_.nodes.push_back({.name = input.name(), .type = "input", .is_op = false});
    }
    for_each_node(source, [this](const onnx_format::Node& node) { add_node(node); });
    for (const onnx_format::Variable& output : source.outputs()) {
      OpNode node{.name = output.name(), .type = "output", .is_op = false};
      add_input(node, 0, output.name());
      graph_.nodes.push_back(std::move(node));
    }
    return std::move(graph_);
  }

 private:
  void add_initializers(const onnx_format::Graph& owner) {
    for (const onnx_format::Tensor& tensor : owner.initializers()) {
      constants_[tensor.name()] = &tensor;
    }
  }

  void add_node(const onnx_format::Node& source) {
    if (source.outputs().empty()) return;
    if (source.type() == "Constant" && source.attributes_size() == 1 && source.attributes(0).has_tensor()) {
      constants_[source.outputs(0)] = &source.attributes(0).tensor();
      return;
    }
    OpNode node{.name = source.outputs(0), .type = source.type()};
    for (int place = 0; place < source.inputs_size(); ++place) {
      add_input(node, place, source.inputs(place));
    }
    for (const onnx_format::Attribute& attribute : source.attributes()) {
      add_initializers(attribute.graph());
      if (!attribute.has_graph()) node.settings[attribute.name()] = setting_of_attribute(attribute);
    }
    for (const std::string& output : source.outputs()) {
      values_[output] = graph_.nodes.size();
    }
    graph_.nodes.push_back(std::move(node));
  }

  static OpSetting setting_of_attribute(const onnx_format::Attribute& attribute) {
    OpSetting setting{.text = "a value", .rounded = std::hash<std::string>()(attribute.SerializeAsString())};
    if (attribute.has_integer()) setting.text = fmt::to_string(attribute.integer());
    if (attribute.has_real()) setting.text = fmt::to_string(attribute.real());
    if (!attribute.integers().empty())
      setting.text = fmt::format("[{}]", fmt::join(attribute.integers(), ", "));
    return setting;
  }

  void add_input(OpNode& node, int place, const std::string& name) {
    if (const auto value = values_.find(name); value != values_.end()) {
      node.inputs.push_back(value->second);
      return;
    }
    const auto constant = constants_.find(name);
    if (constant == constants_.end()) return;
    const auto [known, is_new] = read_.try_emplace(constant->second);
    if (is_new) known->second = read_tensor(*constant->second, node.type, place);
    const std::string parameter = fmt::format("input {}", place);
    if (const auto* setting = std::get_if<OpSetting>(&known->second)) {
      node.settings[parameter] = *setting;
    } else {
      OpWeight& weight = node.weights.emplace_back(std::get<OpWeight>(known->second));
      weight.parameter = parameter;
      weight.is_surely_learned = weight.is_compressed || takes_learned_weights(node.type);
    }
  }

  std::variant<OpSetting, OpWeight> read_tensor(const onnx_format::Tensor& tensor, const std::string& user,
                                                int place) const {
    const DataType type = data_type_from_onnx(tensor.data_type());
    const Shape shape(tensor.shape().begin(), tensor.shape().end());
    std::string spare;
    const std::size_t digest = std::hash<std::string_view>()(tensors_->bytes_of(tensor, spare));
    const bool is_quantized =
        !is_floating(type) && type != DataType::boolean && facts_of(type).bits <= 8 && shape.size() > 1;
    const bool is_a_scale = user.ends_with("uantizeLinear") && place > 0;
    bool is_weight = is_quantized || (is_floating(type) && takes_learned_weights(user));
    try {
      if (!is_weight) {
        const Tensor values = tensors_->value_of(tensor);
        if (is_a_scale || !looks_learned(values)) return setting_of(values);
      }
      is_weight = true;
    } catch (const Error&) {
      is_weight = is_floating(type) && element_count(shape) > 1;
    }
    if (!is_weight) return OpSetting{.text = fmt::format("a constant of shape {}", shape), .rounded = digest};
    return OpWeight{
        .shape = shape,
        .storage = is_quantized ? fmt::format("quantized {}-bit", facts_of(type).bits) : name_of(type),
        .is_compressed = is_quantized,
        .is_scaled = !is_quantized,
        .layout = boost::hash_value(std::pair(type, shape)),
        .digest = digest,
        .load = [tensors = tensors_, &tensor] { return tensors->value_of(tensor).floats(); }};
  }

  std::shared_ptr<OnnxTensors> tensors_;
  OpGraph graph_;
  std::unordered_map<std::string, std::size_t> values_;
  std::unordered_map<std::string, const onnx_format::Tensor*> constants_;
  std::unordered_map<const onnx_format::Tensor*, std::variant<OpSetting, OpWeight>> read_;
};

}  // namespace

OpGraph graph_of_onnx(const std::filesystem::path& path) {
  return OnnxGraphReader(path).read();
}

}  // namespace aneprof
