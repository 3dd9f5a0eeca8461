#include "server/store/jobs/owner_store.hpp"

#include "core/documents/result.hpp"
#include "core/json/json_text.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

Digest owner_key(const std::string& project, const std::string& name) {
  return digest_of_bytes(project + '\0' + name);
}

OwnerStore::Owners read_owners(Connection& connection, const Digest& key) {
  OwnerStore::Owners owners;
  for (const Row& row :
       connection.query("SELECT owner FROM benchmark_owners WHERE name_key = ? ORDER BY place", {key})) {
    owners.push_back(from_json_text<BenchmarkOwner>(row["owner"].text()));
  }
  return owners;
}

}  // namespace

OwnerStore::Owners OwnerStore::owners_of(const std::string& project, const std::string& name) const {
  Owners owners;
  database_.read([&](Connection& connection) { owners = read_owners(connection, owner_key(project, name)); });
  return owners;
}

void OwnerStore::change(const std::string& project, const std::string& name,
                        const std::function<void(Owners&)>& edit) {
  const Digest key = owner_key(project, name);
  // This write is not synced, because syncing the job that follows also puts it on disk.
  database_.write(
      [&](Connection& connection) {
        Owners owners = read_owners(connection, key);
        edit(owners);
        for (std::int64_t place = 0; place < std::ssize(owners); ++place) {
          connection.execute(R"sql(
              INSERT INTO benchmark_owners (name_key, place, owner) VALUES (?, ?, ?)
              ON CONFLICT (name_key, place) DO UPDATE SET owner = excluded.owner
              WHERE benchmark_owners.owner != excluded.owner)sql",
                             {key, place, to_json_text(owners[place])});
        }
      },
      Durability::relaxed);
}

std::optional<ModelDescription> OwnerStore::latest_model_of(const std::string& project,
                                                            const std::string& benchmark) const {
  std::optional<Row> row;
  database_.read([&](Connection& connection) {
    row = connection.query_one(R"sql(
        SELECT summary FROM jobs JOIN results ON job_id = id
        WHERE benchmark = ? AND project = ? AND kind = 'profile' AND round IS NOT NULL AND state = 'succeeded'
        ORDER BY sequence DESC LIMIT 1)sql",
                               {benchmark, project});
  });
  return row ? from_json_text<JobResult>((*row)["summary"].text()).model : std::nullopt;
}

}  // namespace aneprof
