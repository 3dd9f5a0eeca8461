#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/values/digest.hpp"
#include "core/values/enum_names.hpp"
#include "core/values/omittable.hpp"

// These are the extra details that only some engines report.
namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(CacheUse, miss, hit, stale)

struct Breakdown {
  // The name is set if this breakdown covers one program of a chain.
  Omittable<std::string> program;
  Omittable<double> import_ms;
  Omittable<double> compile_ms;
  Omittable<double> load_ms;
  Omittable<double> input_copy_ms;
  Omittable<double> weight_rewrite_ms;
  Omittable<double> surface_copy_ms;
  Omittable<double> evaluate_ms;
  Omittable<double> output_copy_ms;
  Omittable<std::int64_t> module_size_bytes;
  Omittable<double> flop_count;
  Omittable<double> tflop_per_s;
  Omittable<CacheUse> compile_cache;
};

struct BreakdownTime {
  Omittable<double> Breakdown::* field;
  const char* label;
};

// The steps are listed in the order in which they run.
constexpr auto breakdown_times =
    std::to_array<BreakdownTime>({{&Breakdown::import_ms, "Import"},
                                  {&Breakdown::compile_ms, "Compile"},
                                  {&Breakdown::load_ms, "Load"},
                                  {&Breakdown::input_copy_ms, "Copy in"},
                                  {&Breakdown::weight_rewrite_ms, "Rewrite weights"},
                                  {&Breakdown::surface_copy_ms, "Copy across"},
                                  {&Breakdown::evaluate_ms, "Evaluate"},
                                  {&Breakdown::output_copy_ms, "Copy out"}});

inline void settle_rate(Breakdown& breakdown) {
  if (breakdown.flop_count && breakdown.evaluate_ms.value_or(0) > 0)
    breakdown.tflop_per_s = *breakdown.flop_count / breakdown.evaluate_ms.value_or(0) / 1e9;
}

struct ToolCommand {
  std::string step;
  // The command is quoted for a shell.
  std::string command;
};

struct ToolFile {
  std::string name;
  Omittable<Digest> blob;
};

// Records how an engine used external tools.
struct ToolRecord {
  std::map<std::string, std::string> versions;
  std::vector<ToolCommand> commands;
  std::vector<ToolFile> files;
};

}  // namespace aneprof
