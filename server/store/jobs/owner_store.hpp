#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/benchmark_owner.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Stores which models and suites use each benchmark name of each project.
class OwnerStore {
 public:
  using Owners = std::vector<BenchmarkOwner>;

  explicit OwnerStore(Database& database) : database_(database) {}

  // Returns the owners in the order in which they were added.
  Owners owners_of(const std::string& project, const std::string& name) const;
  // `edit` may change owners and add to them, in one transaction. It must not use the database itself.
  void change(const std::string& project, const std::string& name, const std::function<void(Owners&)>& edit);
  // Returns the model of the benchmark's latest profile. It stands in when no owner's traits are stored.
  std::optional<ModelDescription> latest_model_of(const std::string& project,
                                                  const std::string& benchmark) const;

 private:
  Database& database_;
};

}  // namespace aneprof
