#include "clients/cli/suite/commit_time.hpp"

#include "clients/cli/suite/git_repository.hpp"
#include "core/values/commit_hash.hpp"

namespace aneprof {

void add_commit_time(JobContext& context) {
  // A label such as v1 may mean something else in the repository that happens to be here.
  if (context.commit_time || !context.commit || !is_commit_hash(*context.commit)) return;
  if (const std::optional<Timestamp> time = GitRepository(".").time_of(*context.commit))
    context.commit_time = *time;
}

}  // namespace aneprof
