#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/values/omittable.hpp"

namespace aneprof {

// The Bencher Metric Format is keyed by benchmark, and then by measure.
struct BencherMetric {
  double value = 0;
  Omittable<double> lower_value;
  Omittable<double> upper_value;
};
using BencherMetrics = std::map<std::string, std::map<std::string, BencherMetric>>;

// github-action-benchmark's customSmallerIsBetter is a list of these.
struct ActionBenchmark {
  std::string name;
  std::string unit;
  double value = 0;
  Omittable<std::string> range;
  std::string extra;
};

struct GoogleContext {
  std::string date;
  std::string host_name;
  std::string executable;
  Omittable<int> num_cpus;
  std::vector<double> caches;
  int json_schema_version = 1;
};

struct GoogleRun {
  std::string name;
  std::int64_t family_index = 0;
  int per_family_instance_index = 0;
  std::string run_name;
  std::string run_type = "iteration";
  std::int64_t repetitions = 0;
  std::int64_t repetition_index = 0;
  int threads = 1;
  std::int64_t iterations = 0;
  double real_time = 0;
  // aneprof does not measure CPU time, but Google's compare.py needs a number.
  double cpu_time = 0;
  std::string time_unit = "ms";
};

struct GoogleReport {
  GoogleContext context;
  std::vector<GoogleRun> benchmarks;
};

}  // namespace aneprof
