#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/benchmark_owner.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Which models and suites use each benchmark name of each project.
class OwnerStore {
 public:
  using Owners = std::vector<BenchmarkOwner>;

  explicit OwnerStore(Database& database) : database_(database) {}

  // In the order in which they came.
  Owners owners_of(const std::string& project, const std::string& name) const;
  // `edit` may change owners and add to them, in one transaction. It must not use the database itself.
  void change(const std::string& project, const std::string& name, const std::function<void(Owners&)>& edit);
  // That of the benchmark's latest profile, which speaks for a history that has no owner's traits.
  std::optional<ModelDescription> latest_model_of(const std::string& project,
                                                  const std::string& benchmark) const;

 private:
  Database& database_;
};

}  // namespace aneprof
