#include "server/store/blobs/model_store.hpp"

#include "core/json/json_text.hpp"

namespace aneprof {
namespace {

// Another daemon's clean-up may have removed a file, since it cannot see this daemon's requests.
void require_stored_files(Connection& connection, const Digest& model) {
  const std::optional<Row> lost = connection.query_one(
      R"sql(
        SELECT digest FROM model_files WHERE model_id = ? AND NOT EXISTS (SELECT 1 FROM files
        WHERE files.digest = model_files.digest AND is_whole = 1) LIMIT 1)sql",
      {model});
  if (lost)
    throw Error(ErrorCode::missing_blob, "The blob {} was just removed. Send it again.",
                (*lost)["digest"].text());
}

}  // namespace

std::optional<StoredModel> ModelStore::find(const Digest& id) const {
  std::optional<Row> row;
  const bool exists = leases_.renew_if(id, [&] {
    database_.read([&](Connection& connection) {
      row = connection.query_one("SELECT name, analyser_version, description FROM models WHERE id = ?", {id});
    });
    return row.has_value();
  });
  if (!exists) return std::nullopt;
  StoredModel model{.description = from_json_text<ModelDescription>((*row)["description"].text()),
                    .is_current = (*row)["analyser_version"].integer() == analyser_version};
  model.description.name = (*row)["name"].text();
  return model;
}

std::vector<ManifestFile> ModelStore::files_of(const Digest& id) const {
  std::vector<ManifestFile> files;
  database_.read([&](Connection& connection) {
    files.clear();
    for (const Row& row : connection.query("SELECT path, digest FROM model_files WHERE model_id = ?", {id})) {
      files.push_back({.path = row["path"].text(), .digest = row["digest"].digest()});
    }
  });
  return files;
}

std::vector<Digest> ModelStore::ids_named(const std::string& name, std::int64_t most) const {
  std::vector<Digest> ids;
  database_.read([&](Connection& connection) {
    ids.clear();
    for (const Row& row : connection.query(
             R"sql(
        SELECT id FROM models WHERE name = ? OR id IN (SELECT model_id FROM model_names WHERE name = ?)
        ORDER BY used_at DESC LIMIT ?)sql",
             {name, name, most})) {
      ids.push_back(row["id"].digest());
    }
  });
  return ids;
}

std::vector<ModelDescription> ModelStore::search(const std::string& part, std::int64_t most) const {
  std::string pattern = "%";
  for (const char letter : part) {
    if (letter == '%' || letter == '_' || letter == '!') pattern += '!';
    pattern += letter;
  }
  std::vector<ModelDescription> models;
  database_.read([&](Connection& connection) {
    models.clear();
    for (const Row& row : connection.query(
             R"sql(
        SELECT * FROM (
          SELECT description, used_at, CASE WHEN LOWER(name) LIKE LOWER(?1) ESCAPE '!' THEN name ELSE (
            SELECT MIN(other.name) FROM model_names AS other
            WHERE model_id = models.id AND LOWER(other.name) LIKE LOWER(?1) ESCAPE '!') END AS found_name
          FROM models) AS named
        WHERE found_name IS NOT NULL ORDER BY used_at DESC LIMIT ?2)sql",
             {pattern + '%', most})) {
      models.emplace_back(from_json_text<ModelDescription>(row["description"].text())).name =
          row["found_name"].text();
    }
  });
  return models;
}

void ModelStore::save(const ModelDescription& description, const std::vector<ManifestFile>& files) {
  leases_.renew_if(description.id, [] { return true; });
  database_.write([&](Connection& connection) {
    // A graph must not take the place of the whole model, which another request may have stored meanwhile.
    if (description.weights_withheld &&
        connection.query("SELECT path FROM model_files WHERE model_id = ?", {description.id}).size() >
            files.size())
      return;
    connection.execute(
        R"sql(
        INSERT INTO models (id, name, analyser_version, description, used_at)
        VALUES (?, ?, ?, ?, ?) ON CONFLICT (id)
        DO UPDATE SET analyser_version = excluded.analyser_version, description = excluded.description,
          used_at = excluded.used_at)sql",
        {description.id, description.name, analyser_version, to_json_text(description), Timestamp::now()});
    connection.execute(
        R"sql(
        INSERT INTO model_contents (model_id, content_id) VALUES (?, ?) ON CONFLICT (model_id)
        DO UPDATE SET content_id = excluded.content_id)sql",
        {description.id, description.content_id.value_or(description.id)});
    for (const ManifestFile& file : files) {
      connection.execute(
          "INSERT INTO model_files (model_id, path, digest) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
          {description.id, file.path, file.digest});
    }
    if (database_.is_shared()) require_stored_files(connection, description.id);
  });
}

std::optional<Fallback> ModelStore::find_prediction(const Digest& id, Chip chip,
                                                    const std::optional<std::string>& function) const {
  std::optional<Row> row;
  database_.read([&](Connection& connection) {
    row = connection.query_one(
        R"sql(
        SELECT fallback FROM predictions WHERE model_id = ? AND chip = ? AND function_name = ?
        AND analyser_version = ?)sql",
        {id, chip, function.value_or(""), analyser_version});
  });
  return row ? std::optional(from_json_text<Fallback>((*row)["fallback"].text())) : std::nullopt;
}

void ModelStore::save_prediction(const Fallback& fallback) {
  database_.write(
      [&](Connection& connection) {
        connection.execute(
            R"sql(
        INSERT INTO predictions (model_id, chip, function_name, analyser_version, fallback)
        VALUES (?, ?, ?, ?, ?) ON CONFLICT (model_id, chip, function_name)
        DO UPDATE SET analyser_version = excluded.analyser_version, fallback = excluded.fallback)sql",
            {fallback.model.id, fallback.chip.value(), fallback.function.value_or(""), analyser_version,
             to_json_text(fallback)});
      },
      Durability::relaxed);
}

void ModelStore::save_summary(const ModelDiff& diff) {
  static const std::string sql = fmt::format(R"sql(
      INSERT INTO diff_summaries (base_content, content, summary) VALUES ({}, {}, ?3)
      ON CONFLICT (base_content, content) DO UPDATE SET summary = excluded.summary)sql",
                                             sql_of_content("?1"), sql_of_content("?2"));
  database_.write(
      [&](Connection& connection) {
        connection.execute(sql, {diff.base.id, diff.candidate.id, diff.summary});
      },
      Durability::relaxed);
}

void ModelStore::note_name(const ModelDescription& model, const std::string& sender) {
  database_.write([&](Connection& connection) {
    connection.execute(R"sql(
        INSERT INTO model_names (model_id, sender, name) SELECT id, ?, ? FROM models WHERE id = ?
        ON CONFLICT (model_id, sender) DO UPDATE SET name = excluded.name)sql",
                       {sender, model.name, model.id});
  });
}

std::optional<std::string> ModelStore::name_given_by(const Digest& id, const std::string& sender) const {
  std::optional<Row> row;
  database_.read([&](Connection& connection) {
    row =
        connection.query_one("SELECT name FROM model_names WHERE model_id = ? AND sender = ?", {id, sender});
  });
  return row ? std::optional((*row)["name"].text()) : std::nullopt;
}

std::string sql_of_content(std::string_view model_id) {
  return fmt::format(
      "COALESCE((SELECT content_id FROM model_contents WHERE model_contents.model_id = {0}), {0})", model_id);
}

std::optional<std::string> find_diff_summary(Connection& connection, const Digest& base,
                                             const Digest& candidate) {
  static const std::string sql =
      fmt::format("SELECT summary FROM diff_summaries WHERE base_content = {} AND content = {}",
                  sql_of_content("?1"), sql_of_content("?2"));
  const std::optional<Row> row = connection.query_one(sql, {base, candidate});
  return row ? std::optional((*row)["summary"].text()) : std::nullopt;
}

}  // namespace aneprof
