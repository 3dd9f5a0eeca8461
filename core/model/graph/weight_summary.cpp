#include "core/model/graph/weight_summary.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace aneprof {
namespace {

// Returns 0 for a size that would overflow. Such a model is damaged, and other checks report that.
std::int64_t size_of(const ValueType& type) {
  constexpr double largest = 1e15;
  double count = 1;
  for (const std::int64_t size : type.shape.value_or(Shape())) {
    count *= static_cast<double>(std::max<std::int64_t>(size, 0));
  }
  return count < largest ? static_cast<std::int64_t>(count) : 0;
}

class Summariser {
 public:
  void add(const Function& function) {
    makers_.clear();
    std::set<const Operation*> only_compressed;
    std::vector<const Operation*> constants;
    for_each_operation(function.body, [&](const Operation& operation) {
      if (!operation.is_constant()) {
        for_each_constant(operation, [&](const Constant& constant) { add_plain(constant); });
        return;
      }
      constants.push_back(&operation);
      for (const auto& [parameter, arguments] : operation.inputs) {
        only_compressed.insert(maker_of(arguments.front()));
      }
      for (const Variable& output : operation.outputs) {
        makers_[output.name] = &operation;
      }
    });
    for (const Operation* operation : constants) {
      if (operation->type != "const") {
        add_compressed(*operation, !only_compressed.contains(operation));
      } else if (const Constant* value = operation->attribute("val");
                 value != nullptr && !only_compressed.contains(operation)) {
        add_plain(*value);
      }
    }
  }

  WeightSummary summary;

 private:
  const Operation* maker_of(const Argument& argument) const {
    const auto* name = std::get_if<std::string>(&argument);
    return name != nullptr && makers_.contains(*name) ? makers_.at(*name) : nullptr;
  }

  // Returns null if the parameter is absent, or is the output of another constexpr op.
  const Constant* parameter(const Operation& operation, const std::string& name) const {
    if (!operation.inputs.contains(name)) return operation.attribute(name);
    const Argument& argument = operation.inputs.at(name).front();
    const Operation* maker = maker_of(argument);
    return maker != nullptr ? maker->attribute("val") : std::get_if<Constant>(&argument);
  }

  // Returns false for a blob that was counted before.
  bool add_bytes(const Constant& constant) {
    const auto* blob = std::get_if<BlobLocation>(&constant.content);
    if (blob != nullptr && !counted_.emplace(blob->file, blob->offset).second) return false;
    summary.bytes += ((size_of(constant.type) * facts_of(constant.type.element).bits) + 7) / 8;
    return true;
  }

  void add_plain(const Constant& constant) {
    const bool is_weight = std::holds_alternative<BlobLocation>(constant.content) ||
                           (is_floating(constant.type.element) && size_of(constant.type) > 1);
    if (is_weight && add_bytes(constant)) summary.parameter_count += size_of(constant.type);
  }

  void add_compressed(const Operation& operation, bool is_final) {
    bool is_new = false;
    bool has_blob = false;
    for (const char* name :
         {"quantized_data", "data", "nonzero_data", "indices", "indices_nonzero_data", "source_val", "lut",
          "scale", "offset", "zero_point", "mask", "data_mask", "indices_mask"}) {
      const Constant* constant = parameter(operation, name);
      if (constant == nullptr) continue;
      const bool is_blob = std::holds_alternative<BlobLocation>(constant->content);
      is_new = (add_bytes(*constant) && is_blob) || is_new;
      has_blob = has_blob || is_blob;
    }
    if (is_final && (is_new || !has_blob) && !operation.outputs.empty())
      summary.parameter_count += size_of(operation.outputs.back().type);
    name_compression(operation);
  }

  void name_compression(const Operation& operation) {
    const auto type_of = [&](const std::string& name) -> const ValueType* {
      if (const Constant* constant = parameter(operation, name)) return &constant->type;
      const Operation* maker = operation.inputs.contains(name) && name == "lut"
                                   ? maker_of(operation.inputs.at(name).front())
                                   : nullptr;
      return maker != nullptr ? &maker->outputs.back().type : nullptr;
    };
    for (std::string& name : compressions_of(operation, type_of)) {
      summary.compression.insert(std::move(name));
    }
  }

  std::map<std::string, const Operation*> makers_;
  std::set<std::pair<std::string, std::uint64_t>> counted_;
};

}  // namespace

WeightSummary summarise_weights(const Program& program) {
  Summariser summariser;
  for (const auto& [name, function] : program.functions) {
    summariser.add(function);
  }
  return summariser.summary;
}

std::vector<std::string> compressions_of(const Operation& operation,
                                         const std::function<const ValueType*(const std::string&)>& type_of) {
  std::vector<std::string> names;
  if (operation.type.find("sparse") != std::string::npos) names.emplace_back("sparse");
  if (operation.type.find("lut") != std::string::npos) {
    const ValueType* table = type_of("lut");
    const Shape shape = table != nullptr ? table->shape.value_or(Shape()) : Shape();
    if (!shape.empty())
      names.push_back(fmt::format(
          "palettized {}-bit",
          std::countr_zero(static_cast<std::uint64_t>(shape[shape.size() == 1 ? 0 : shape.size() - 2]))));
  } else if (type_of("scale") != nullptr) {
    for (const char* name : {"quantized_data", "data", "nonzero_data"}) {
      if (const ValueType* data = type_of(name); data != nullptr && !is_floating(data->element))
        names.push_back(fmt::format("quantized {}-bit", facts_of(data->element).bits));
    }
  }
  return names;
}

}  // namespace aneprof
