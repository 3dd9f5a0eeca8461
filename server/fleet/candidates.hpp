#pragma once

#include <functional>
#include <vector>

#include "core/fleet/traits.hpp"
#include "server/fleet/lab.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {

// Holds the machines, online or not, that could run a job that is being admitted.
class Candidates {
 public:
  // Throws no_machine if the job asks for a machine that the lab does not have.
  Candidates(const MachineChoice& choice, const Lab& lab);

  // Drops the machines for which `check` throws. If none is left, it throws the best machine's error.
  void keep_passing(const std::function<void(const Machine&)>& check);
  // Keeps the machines that can ask Core ML for this model's plan. It returns false and keeps every machine
  // if none can, or if those that can are offline while another is online.
  bool keep_measurers_of_fallback(const ModelDescription& model);
  // Keeps the machines that have this engine. It returns false and keeps every machine if none has.
  bool keep_runners_of(std::string_view engine);
  // Keeps the machines that have this tool. If none has, it throws tool_missing.
  void keep_holders_of(PythonTool tool);
  // Returns the engine that the best machine would use for the job, and drops machines that would not use it.
  EngineInfo settle_engine(const JobRequest& request, ModelFormat format);

  Routing routing(const JobContext& context, const std::string& model_name, Affinity affinity) const;

 private:
  struct Candidate {
    Machine machine;
    bool is_online = false;
  };

  // The best machine is first: online machines lead, and within each group the machines with Core ML.
  std::vector<Candidate> candidates_;
  const Lab& lab_;
  Traits needs_;
  Traits implied_needs_;
};

}  // namespace aneprof
