#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fix/candidate.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Checks candidates, and holds their outputs against the original's on each of the request's cases.
class Prover {
 public:
  explicit Prover(const LaunchRequest& request);

  // Fills in what the graph shows.
  void look_at(Candidate& candidate) const;
  // Simulates the candidate. The first one must be the original. Throws if it cannot be run.
  void run(Candidate& candidate);
  // Returns a sentence on the first output that is too far from the original's, or nullopt if all agree.
  std::optional<std::string> disagreement_of(const Candidate& candidate);

  // Returns the functions that fixed shapes would give, with a shape for every input.
  std::vector<FixedFunction> fixed_functions() const;

 private:
  struct Reference {
    LaunchRequest request;
    // These are the original's outputs in float32, for each sample on which it ran.
    std::map<std::size_t, TensorFiles> outputs;
    std::vector<OutputProof> own;
    // For a float32 original, this is what a plain conversion to float16 would give. It is made when needed.
    std::optional<std::vector<OutputProof>> converted;
  };

  LaunchRequest request_for(const ModelOnDisk& model, std::size_t index) const;
  std::vector<OutputProof> run_case(Candidate& candidate, std::size_t index, bool rounds_float32);
  std::optional<std::string> disagreement_in(const OutputProof& output, std::size_t index, std::size_t place);

  const LaunchRequest& request_;
  TemporaryDirectory folder_;
  std::vector<Reference> references_;
  std::optional<Candidate> original_;
};

// Returns the output that is furthest from the original's float32, or nothing if none could be compared.
Omittable<OutputAccuracy> worst_agreement_of(const Candidate& candidate,
                                             OutputAccuracy OutputProof::* precision = &OutputProof::rounded);

}  // namespace aneprof
