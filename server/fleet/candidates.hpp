#pragma once

#include <functional>
#include <vector>

#include "core/fleet/traits.hpp"
#include "server/fleet/lab.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {

// The machines that could run a job that is being admitted, whether they are online or not.
class Candidates {
 public:
  // Throws no_machine if the job asks for one that the lab does not have.
  Candidates(const MachineChoice& choice, const Lab& lab);

  // Drops those for which `check` throws. If that is all of them, it throws the best one's error.
  void keep_passing(const std::function<void(const Machine&)>& check);
  // Keeps those that can ask Core ML for this model's plan. If there are none, it returns false and keeps
  // all.
  bool keep_measurers_of_fallback(const ModelDescription& model);
  // Keeps those that would run it on the engine that the best of them would, and returns that engine.
  EngineInfo settle_engine(const JobRequest& request, ModelFormat format);

  Routing routing(const JobContext& context, const std::string& model_name, Affinity affinity) const;

 private:
  struct Candidate {
    Machine machine;
    bool is_online = false;
  };

  // Those that are online come first, and of them those with Core ML.
  std::vector<Candidate> candidates_;
  const Lab& lab_;
  Traits needs_;
  Traits implied_needs_;
};

}  // namespace aneprof
