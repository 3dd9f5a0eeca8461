#pragma once

#include "server/models/model_intake.hpp"

namespace aneprof {

// Finds the model and the input files that a request names, and checks that they suit each other.
class ModelResolver {
 public:
  ModelResolver(ModelLibrary& library, ModelIntake& intake, const BlobStore& blobs, Inspector& inspector)
      : library_(library), intake_(intake), blobs_(blobs), inspector_(inspector) {}

  // A model that comes by path is stored, unless `check` throws.
  ModelDescription find(const JobRequest& request, const ModelIntake::Check& check) const;
  ModelDescription describe(const Digest& id) const { return library_.get(id); }

  void require_input_files(const JobRequest& request) const;
  // Throws if the request's function, shapes, inputs or dataset do not suit the model.
  void check_inputs(const JobRequest& request, const ModelDescription& model) const;

 private:
  ModelLibrary& library_;
  ModelIntake& intake_;
  const BlobStore& blobs_;
  Inspector& inspector_;
};

}  // namespace aneprof
