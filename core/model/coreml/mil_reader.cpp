#include "core/model/coreml/mil_reader.hpp"

#include <google/protobuf/arena.h>
#include <mil.pb.h>

#include <algorithm>

#include "core/model/graph/weights.hpp"
#include "core/model/protobuf/protobuf_file.hpp"

namespace aneprof {
namespace {

ValueType read_type(const mil_format::ValueType& message) {
  if (message.has_list()) return list_of(read_type(message.list().element()));
  if (message.has_state()) {
    ValueType wrapped = read_type(message.state().wrapped());
    wrapped.is_state = true;
    return wrapped;
  }
  const mil_format::TensorType& tensor = message.tensor();
  ValueType type{.element = data_type_from_mil(tensor.data_type())};
  if (!message.has_tensor() || tensor.rank() < 0) return type;

  Shape shape;
  for (const auto& dimension : tensor.dimensions()) {
    if (dimension.unknown().variadic()) return type;
    shape.push_back(dimension.has_known() ? dimension.known().size() : unknown_size);
  }
  type.shape = std::move(shape);
  return type;
}

std::vector<Variable> read_variables(
    const google::protobuf::RepeatedPtrField<mil_format::Variable>& messages) {
  std::vector<Variable> variables;
  for (const mil_format::Variable& message : messages) {
    variables.push_back({.name = message.name(), .type = read_type(message.type())});
  }
  return variables;
}

decltype(Constant::content) read_elements(const mil_format::Elements& message, DataType type,
                                          const Shape& shape) {
  const auto numbers = [&](const auto& values) {
    return Tensor::of_numbers(unpacked_type(type), shape, std::vector<double>(values.begin(), values.end()));
  };
  using Elements = mil_format::Elements;
  switch (message.storage_case()) {
    case Elements::kFloats: return numbers(message.floats().values());
    case Elements::kDoubles: return numbers(message.doubles().values());
    case Elements::kIntegers: return numbers(message.integers().values());
    case Elements::kBooleans: return numbers(message.booleans().values());
    case Elements::kLongIntegers: return numbers(message.long_integers().values());
    case Elements::kRaw: return tensor_of_bytes(type, shape, message.raw().values());
    case Elements::kStrings:
      return std::vector<std::string>(message.strings().values().begin(), message.strings().values().end());
    case Elements::STORAGE_NOT_SET: break;
  }
  return {};
}

// The only lists that are written in place are a classifier's labels.
Constant read_labels(const mil_format::Value::List& list) {
  std::vector<std::string> texts;
  std::vector<std::int64_t> numbers;
  for (const mil_format::Value& label : list.values()) {
    const mil_format::Elements& elements = label.immediate().tensor();
    std::ranges::copy(elements.strings().values(), std::back_inserter(texts));
    std::ranges::copy((elements.has_integers() ? elements.integers() : elements.long_integers()).values(),
                      std::back_inserter(numbers));
  }
  if (!texts.empty())
    return {.type = {.element = DataType::string, .shape = Shape{std::ssize(texts)}}, .content = texts};
  const Shape shape = {std::ssize(numbers)};
  return {.type = {.element = DataType::int64, .shape = shape},
          .content = Tensor::of_integers(shape, numbers)};
}

Constant read_constant(const mil_format::Value& message) {
  if (message.immediate().has_list()) return read_labels(message.immediate().list());
  Constant constant{.type = read_type(message.type())};
  if (message.has_blob()) {
    constant.content = BlobLocation{.file = message.blob().file(), .offset = message.blob().offset()};
  } else if (constant.type.shape && constant.type.element != DataType::unknown) {
    constant.content =
        read_elements(message.immediate().tensor(), constant.type.element, *constant.type.shape);
  }
  return constant;
}

Block read_block(const mil_format::Block& message, int depth);

Operation read_operation(const mil_format::Operation& message, int depth) {
  Operation operation{.type = message.type(), .outputs = read_variables(message.outputs())};
  for (const auto& [parameter, arguments] : message.inputs()) {
    for (const auto& argument : arguments.arguments()) {
      operation.inputs[parameter].push_back(argument.has_value() ? Argument(read_constant(argument.value()))
                                                                 : Argument(argument.name()));
    }
  }
  for (const auto& [name, value] : message.attributes()) {
    if (name != "name") operation.attributes.emplace(name, read_constant(value));
  }
  for (const mil_format::Block& block : message.blocks()) {
    operation.blocks.push_back(read_block(block, depth + 1));
  }
  return operation;
}

Block read_block(const mil_format::Block& message, int depth) {
  if (depth > max_nesting) {
    throw Error(ErrorCode::invalid_model, "Its blocks are nested more than {} levels deep.", max_nesting);
  }
  Block block{.inputs = read_variables(message.inputs()),
              .outputs = {message.outputs().begin(), message.outputs().end()}};
  block.operations.reserve(message.operations_size());
  for (const mil_format::Operation& operation : message.operations()) {
    block.operations.push_back(read_operation(operation, depth));
  }
  return block;
}

Block read_function_body(const mil_format::Body& message) {
  Block block{.outputs = {message.outputs().begin(), message.outputs().end()}};
  block.operations.reserve(message.operations_size());
  // An op is hundreds of small objects. Reusing one buffer for them saves most of the time that parsing
  // takes.
  std::vector<char> buffer(std::size_t{64} * 1024);
  for (const std::string& bytes : message.operations()) {
    google::protobuf::Arena arena(buffer.data(), buffer.size());
    auto* operation = google::protobuf::Arena::Create<mil_format::Operation>(&arena);
    parse_protobuf(bytes, *operation);
    block.operations.push_back(read_operation(*operation, 1));
  }
  return block;
}

}  // namespace

Program read_program(const mil_format::Program& message) {
  Program program;
  for (const auto& [name, function] : message.functions()) {
    const auto body = function.bodies_by_opset().find(function.opset());
    if (body == function.bodies_by_opset().end()) {
      throw Error(ErrorCode::invalid_model, "Its function {:?} has no body for the opset {:?}.", name,
                  function.opset());
    }
    Function& read = program.functions[name];
    read.ios_version = ios_version_of(function.opset());
    read.body = read_function_body(body->second);
    read.body.inputs = read_variables(function.inputs());
  }
  return program;
}

}  // namespace aneprof
