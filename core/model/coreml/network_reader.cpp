#include "core/model/coreml/network_reader.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/model/coreml/coreml_types.hpp"
#include "core/model/graph/graph.hpp"
#include "core/model/protobuf/wire.hpp"

namespace aneprof {
namespace {

// Maps a layer type to the field numbers that lead to its weights. A 0 stands for every field of a message.
const std::multimap<int, std::vector<int>>& weight_paths() {
  static const std::multimap<int, std::vector<int>> paths = [] {
    std::multimap<int, std::vector<int>> all = {
        {130, {25, 1}}, {130, {71, 0}}, {420, {20, 0}}, {430, {20, 0}}};
    const std::map<int, std::vector<int>> direct = {{100, {90, 91}},
                                                    {140, {20, 21}},
                                                    {150, {20, 21}},
                                                    {160, {15, 16, 17, 18}},
                                                    {245, {2, 5}},
                                                    {250, {2}},
                                                    {290, {2}},
                                                    {400, {30, 31, 32}},
                                                    {410, {30, 31, 32, 50, 51, 52, 70, 71, 72}},
                                                    {500, {20}},
                                                    {1040, {20, 21}},
                                                    {1045, {8, 9}},
                                                    {1070, {2}},
                                                    {1350, {3, 4}},
                                                    {1471, {60, 61}}};
    for (const auto& [layer, fields] : direct) {
      for (const int field : fields) {
        all.emplace(layer, std::vector{field});
      }
    }
    return all;
  }();
  return paths;
}

class NetworkReader {
 public:
  explicit NetworkReader(ModelDescription& description) : description_(description) {}

  void read_network(std::string_view network, int depth) {
    if (depth > max_nesting) refuse_deep_nesting();
    for_each_field(network, [&](const WireField& layer) {
      if (layer.number != layers_field) return;
      for_each_field(layer.bytes, [&](const WireField& kind) {
        if (kind.number >= first_layer_kind) read_layer(kind, depth);
      });
    });
  }

  void finish() {
    description_.parameter_count = parameters_;
    description_.weight_bytes = bytes_;
    description_.compression.assign(compression_.begin(), compression_.end());
    if (!precisions_.empty())
      description_.precision = precisions_.size() == 1 ? *precisions_.begin() : "mixed";
  }

 private:
  static constexpr int layers_field = 1;
  static constexpr int first_layer_kind = 100;

  void read_layer(const WireField& kind, int depth) {
    const std::string type = layer_type_name(kind.number);
    ++description_.op_counts[type];
    for (auto [path, end] = weight_paths().equal_range(kind.number); path != end; ++path) {
      follow(kind.bytes, path->second);
    }
    if (type != "branch" && type != "loop") return;
    for_each_field(kind.bytes, [&](const WireField& field) {
      // A loop's first two fields are a count and a name.
      if (type == "branch" || field.number > 2) read_network(field.bytes, depth + 1);
    });
  }

  void follow(std::string_view message, std::span<const int> path) {
    if (path.empty()) {
      read_weight(message);
      return;
    }
    for_each_field(message, [&](const WireField& field) {
      if (path.front() == 0 || field.number == path.front()) follow(field.bytes, path.subspan(1));
    });
  }

  void read_weight(std::string_view weight) {
    enum Field : std::uint8_t { floats = 1, halves = 2, raw = 30, raw_signed = 31, quantization = 40 };
    std::int64_t size = 0;
    std::int64_t bits = 8;
    for_each_field(weight, [&](const WireField& field) {
      if (field.number == quantization) bits = read_quantization(field.bytes);
      if (field.number == raw || field.number == raw_signed) size += std::ssize(field.bytes);
      if ((field.number != floats && field.number != halves) || field.bytes.empty()) return;
      size += std::ssize(field.bytes);
      bits = field.number == floats ? 32 : 16;
      precisions_.insert(fmt::format("float{}", bits));
    });
    bytes_ += size;
    parameters_ += size * 8 / bits;
  }

  std::int64_t read_quantization(std::string_view message) {
    enum Field : std::uint8_t { bit_count = 1, table = 102 };
    std::int64_t bits = 8;
    bool has_table = false;
    for_each_field(message, [&](const WireField& field) {
      if (field.number == bit_count)
        bits = static_cast<std::int64_t>(std::clamp<std::uint64_t>(field.value, 1, 8));
      has_table = has_table || field.number == table;
    });
    compression_.insert(fmt::format("{} {}-bit", has_table ? "palettized" : "quantized", bits));
    return bits;
  }

  ModelDescription& description_;
  std::int64_t parameters_ = 0;
  std::int64_t bytes_ = 0;
  std::set<std::string> precisions_;
  std::set<std::string> compression_;
};

}  // namespace

void describe_network(std::string_view message, ModelDescription& description) {
  NetworkReader reader(description);
  reader.read_network(message, 1);
  reader.finish();
}

}  // namespace aneprof
