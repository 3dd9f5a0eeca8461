#include "core/bundle/executorch.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/bundle/flat_buffer.hpp"
#include "core/bundle/lfs_pointer.hpp"
#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

using nlohmann::json;
using Table = FlatBuffer::Table;
using Files = std::map<std::string, std::string_view>;

// These are the places of the fields that we read, in the tables of ExecuTorch's program.fbs.
constexpr int program_plans = 1;
constexpr int program_inline_data = 3;
constexpr int program_segments = 4;
constexpr int program_named_data = 7;
constexpr int plan_chains = 5;
constexpr int plan_operators = 6;
constexpr int plan_delegates = 7;
constexpr int chain_instructions = 2;
constexpr std::uint8_t kernel_call = 1;

constexpr std::size_t longest_index_bytes = std::size_t{1} << 20;
constexpr std::size_t longest_name_bytes = 255;
constexpr std::size_t longest_path_bytes = 1024;

[[noreturn]] void refuse(std::string_view fault) {
  throw Error(ErrorCode::invalid_model, "{}", fault);
}

// A name goes into a report and into the name of a model, so only the letters of an identifier are kept.
std::string plain_name(std::string_view name) {
  std::string plain(name.substr(0, 64));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != ':'; }, '_');
  return plain;
}

// The index is a JSON object that was written backwards after the files, so the parser reads from the end.
json index_of(std::string_view payload) {
  const std::string_view tail =
      payload.substr(payload.size() - std::min(payload.size(), longest_index_bytes));
  std::istringstream text(std::string(tail.rbegin(), tail.rend()));
  json index;
  text >> index;
  return index;
}

class Unpacker {
 public:
  Unpacker(std::string_view payload, std::size_t& files_left)
      : payload_(payload), index_(index_of(payload)), files_left_(files_left) {}

  Files unpack() && {
    // A folder is listed after its children, so the root comes last.
    visit(index_.at("nodes").size() - 1, "");
    return std::move(files_);
  }

 private:
  void visit(std::size_t number, const std::string& path) {
    if (!seen_.insert(number).second) refuse("its index lists a file or a folder twice");
    const json& node = index_.at("nodes").at(number);
    if (node.at("kind") == 0) {
      if (files_left_-- == 0)
        throw Error(ErrorCode::too_large, "it holds more files than the limit (--max-model-files)");
      const json& region = node.at("dataRegion");
      files_[path] = payload_.slice(whole_number(region.at("offset")), whole_number(region.at("size")));
      return;
    }
    for (const auto& [name, child] : node.at("children").items()) {
      if (name.size() > longest_name_bytes || path.size() > longest_path_bytes ||
          name.find('/') != std::string::npos || !is_plain_relative_path(name))
        refuse(fmt::format("its index has the name {:?}, which cannot be that of a file",
                           name.substr(0, longest_name_bytes)));
      visit(whole_number(child), path.empty() ? name : fmt::format("{}/{}", path, name));
    }
  }

  static std::uint64_t whole_number(const json& value) {
    if (!value.is_number_unsigned()) refuse("its index has a position that is not a whole number");
    return value;
  }

  FlatBuffer payload_;
  json index_;
  std::size_t& files_left_;
  std::set<std::size_t> seen_;
  Files files_;
};

// The model lies beside ExecuTorch's own notes. If both forms are there, the package is the source of the
// other.
CoreMlPartition model_among(const Files& files) {
  for (const ModelFormat format : {ModelFormat::mlpackage, ModelFormat::mlmodelc}) {
    const std::string folder = fmt::format("model.{}/", name_of(format));
    CoreMlPartition partition{.format = format};
    for (const auto& [path, bytes] : files) {
      if (const std::size_t start = path.find(folder); start != std::string::npos)
        partition.files[path.substr(start + folder.size())] = bytes;
    }
    if (!partition.files.empty()) return partition;
  }
  refuse("a Core ML partition holds no model");
}

class ProgramReader {
 public:
  ProgramReader(std::string_view file, std::size_t most_files)
      : file_(file),
        files_left_(most_files),
        bytes_left_(file.size()),
        inline_data_(file_.tables(file_.root(), program_inline_data)),
        segments_(file_.tables(file_.root(), program_segments)) {
    for (const Table entry : file_.tables(file_.root(), program_named_data)) {
      named_segments_[file_.bytes(entry, 0).substr(0, longest_name_bytes)] =
          file_.number<std::uint32_t>(entry, 1);
    }
  }

  std::vector<CoreMlPartition> read() && {
    for (const Table plan : file_.tables(file_.root(), program_plans)) {
      read_method(plan);
    }
    if (!partitions_.empty()) return std::move(partitions_);
    throw Error(
        ErrorCode::unsupported_model,
        "This ExecuTorch program is whole, but holds no Core ML{}. Lower it with CoreMLPartitioner.",
        other_backends_.empty() ? "" : fmt::format(". It is for {}", fmt::join(other_backends_, " and ")));
  }

 private:
  std::string_view segment(std::size_t index) const {
    if (index >= segments_.size() || file_.slice(8, 2) != "eh") refuse("it names a segment that it lacks");
    const auto base = file_.number_at<std::uint64_t>(24);
    const auto offset = file_.number<std::uint64_t>(segments_[index], 0);
    file_.slice(base, offset);
    return file_.slice(base + offset, file_.number<std::uint64_t>(segments_[index], 1));
  }

  std::string_view payload_of(Table delegate) const {
    const Table reference = file_.table(delegate, 1);
    const std::size_t index = file_.number<std::uint32_t>(reference, 1);
    if (file_.number<std::uint8_t>(reference, 0) != 0) return segment(index);
    if (index >= inline_data_.size()) refuse("it names data that it lacks");
    return file_.bytes(inline_data_[index], 0);
  }

  std::string_view shared_payload(std::string_view reference) const {
    if (reference.size() > longest_path_bytes) refuse("a partition's reference is too long");
    const std::string key = json::parse(reference).at("key");
    const auto found = named_segments_.find(key);
    if (found == named_segments_.end())
      throw Error(
          ErrorCode::unsupported_model,
          "Its Core ML model is not in this file. Export it with its data inside, and not in a .ptd.");
    return segment(found->second);
  }

  std::map<std::string, int> count_kernel_calls(Table plan) {
    const std::vector<Table> operators = file_.tables(plan, plan_operators);
    std::map<std::string, int> counts;
    for (const Table chain : file_.tables(plan, plan_chains)) {
      for (const Table instruction : file_.tables(chain, chain_instructions)) {
        if (file_.number<std::uint8_t>(instruction, 0) != kernel_call) continue;
        const std::size_t index = file_.number<std::uint32_t>(file_.table(instruction, 1), 0);
        if (index >= operators.size()) refuse("it calls an operator that it lacks");
        ++counts[plain_name(file_.bytes(operators[index], 0))];
      }
    }
    return counts;
  }

  void read_method(Table plan) {
    const std::string method = plain_name(file_.bytes(plan, 0));
    std::map<std::string, int> outside = count_kernel_calls(plan);
    std::vector<std::string_view> payloads;
    for (const Table delegate : file_.tables(plan, plan_delegates)) {
      const std::string backend = plain_name(file_.bytes(delegate, 0));
      if (backend == "CoreMLBackend") {
        payloads.push_back(payload_of(delegate));
      } else {
        ++outside[backend + " partition"];
        other_backends_.insert(backend);
      }
    }
    std::vector<std::string> parts;
    if (payloads.size() > 1)
      parts.push_back(fmt::format("its other Core ML partitions ({})", payloads.size() - 1));
    for (const auto& [name, count] : outside) {
      if (parts.size() < 12) parts.push_back(fmt::format("{} ({})", name, count));
    }
    const std::string left_out =
        parts.empty() ? ""
                      : fmt::format("The method {} also runs these, which are not timed: {}{}.", method,
                                    fmt::join(parts, ", "), parts.size() < outside.size() ? " and more" : "");
    for (std::size_t index = 0; index < payloads.size(); ++index) {
      add(payloads[index], payloads.size() > 1 ? fmt::format("{}-{}", method, index + 1) : method, left_out);
    }
  }

  void add(std::string_view payload, const std::string& name, const std::string& left_out) {
    constexpr std::string_view reference_mark = "CMJR";
    if (payload.starts_with(reference_mark)) payload = shared_payload(payload.substr(reference_mark.size()));
    const auto [place, is_new] = places_.try_emplace(payload.data(), partitions_.size());
    if (is_new) {
      // Partitions that overlap would let a small file unpack to a great many large ones.
      if (payload.size() > bytes_left_) refuse("its partitions overlap");
      bytes_left_ -= payload.size();
      partitions_.push_back(model_among(Unpacker(payload, files_left_).unpack()));
    }
    CoreMlPartition& partition = partitions_[place->second];
    if (partition.name.size() < longest_name_bytes / 2) partition.name += (is_new ? "" : "+") + name;
    if (!left_out.empty() && partition.left_out.size() < longest_path_bytes)
      partition.left_out += (partition.left_out.empty() ? "" : " ") + left_out;
  }

  FlatBuffer file_;
  std::size_t files_left_;
  std::size_t bytes_left_;
  std::vector<Table> inline_data_;
  std::vector<Table> segments_;
  std::map<std::string_view, std::size_t> named_segments_;
  std::vector<CoreMlPartition> partitions_;
  // This maps the start of each payload to its partition, since methods may share one.
  std::map<const char*, std::size_t> places_;
  std::set<std::string> other_backends_;
};

}  // namespace

std::vector<CoreMlPartition> read_executorch_partitions(std::string_view file, std::size_t most_files) {
  refuse_lfs_pointer(file, "The file");
  if (file.size() < 8 || file.substr(4, 4) != "ET12")
    throw Error(ErrorCode::invalid_model,
                "It is not an ExecuTorch program, or is one of a version other than ET12.");
  try {
    return ProgramReader(file, most_files).read();
  } catch (const json::exception&) {
    throw Error(ErrorCode::invalid_model,
                "This ExecuTorch program is damaged: the index of a Core ML partition cannot be read.");
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unsupported_model) throw;
    throw Error(error.code(), "This ExecuTorch program is {}: {}.",
                error.code() == ErrorCode::too_large ? "too large" : "damaged", error.what());
  }
}

}  // namespace aneprof
