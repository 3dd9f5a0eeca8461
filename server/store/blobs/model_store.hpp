#pragma once

#include <optional>
#include <vector>

#include "core/documents/fallback.hpp"
#include "core/documents/model.hpp"
#include "core/documents/model_diff.hpp"
#include "server/store/blobs/leases.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

struct StoredModel {
  ModelDescription description;
  // This is true if this version's model readers made the description.
  bool is_current = false;
};

// Stores which blobs make up each model, and the description that inspecting the model gave.
class ModelStore {
 public:
  ModelStore(Database& database, Leases& leases) : database_(database), leases_(leases) {}

  // Renews the model's lease.
  std::optional<StoredModel> find(const Digest& id) const;
  std::vector<ManifestFile> files_of(const Digest& id) const;
  // Returns the models that were ever sent under the name, starting with the one that was used last.
  std::vector<Digest> ids_named(const std::string& name, std::int64_t most) const;

  // Returns the models that have `part` in a name, each under such a name, starting with the one that was
  // used last.
  std::vector<ModelDescription> search(const std::string& part, std::int64_t most) const;

  // A model keeps the first name that it was saved under.
  void save(const ModelDescription& description, const std::vector<ManifestFile>& files);
  // `sender` is a token's name.
  void note_name(const ModelDescription& model, const std::string& sender);
  std::optional<std::string> name_given_by(const Digest& id, const std::string& sender) const;

  // Ignores a prediction that another version of the analyser made.
  std::optional<Fallback> find_prediction(const Digest& id, Chip chip,
                                          const std::optional<std::string>& function) const;
  void save_prediction(const Fallback& fallback);

  // Keeps the diff's summary for the history's change points.
  void save_summary(const ModelDiff& diff);

 private:
  Database& database_;
  Leases& leases_;
};

// Returns SQL for a model's content id, or its own id if that is not known. The argument is SQL too.
std::string sql_of_content(std::string_view model_id);

std::optional<std::string> find_diff_summary(Connection& connection, const Digest& base,
                                             const Digest& candidate);

}  // namespace aneprof
