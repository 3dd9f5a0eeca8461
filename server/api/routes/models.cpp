#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"
#include "server/models/model_archive.hpp"

namespace aneprof {
namespace {

ModelSubmission read_submission(const Call& call, const RequestRules& rules) try {
  spend_on_parsing(call.long_body.value().size_bytes());
  return from_json_text<ModelSubmission>(rules.check_body(call.long_body->text(), "model-request.json"));
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_json) throw;
  throw Error(error.code(), "{} To send a model file as the body, add ?filename=NAME.", error.what());
}

ModelList store_upload(const std::string& filename, const Call& call, ModelIntake& intake) try {
  return intake.add_upload(filename, *call.upload);
} catch (const Error& error) {
  const bool is_curl = call.request.header("user-agent").value_or("").starts_with("curl/");
  if (error.code() != ErrorCode::invalid_model || !is_curl) throw;
  throw Error(error.code(), "{} With curl, use --data-binary: -d and -F change the bytes.", error.what());
}

// Also discards the uploads that end up in no model: a refused model's files, or an archive.
ModelList store_manifest(const ModelSubmission& submission, const Call& call, ModelIntake& intake,
                         Janitor& janitor) {
  const auto discard_the_rest = [&] {
    call.lease_hold.reset();
    janitor.discard_uploads(submission.files.value(), call.caller.name);
  };
  try {
    ModelList list =
        submission.withheld
            ? intake.add_graph(submission.name.value(), submission.files.value(), *submission.withheld)
            : intake.add_manifest(submission.name.value(), submission.files.value());
    discard_the_rest();
    return list;
  } catch (const Error& error) {
    // After these errors the client retries the same manifest, so its uploads are kept.
    if (error.code() != ErrorCode::missing_blob && !is_the_daemons_trouble(error)) discard_the_rest();
    throw;
  }
}

ModelList store_models(const Call& call, const RequestRules& rules, ModelIntake& intake, Janitor& janitor) {
  if (const std::optional<std::string> filename = call.query<UploadQuery>().filename) {
    return store_upload(*filename, call, intake);
  }
  const ModelSubmission submission = read_submission(call, rules);
  if (submission.path) return intake.add_path(*submission.path);
  return store_manifest(submission, call, intake, janitor);
}

}  // namespace

BodyLimit expect_models(Call& call, const Limits& limits, const DataDirectory& directory,
                        const BlobStore& blobs) {
  const std::optional<std::string> filename = call.query<UploadQuery>().filename;
  if (!filename) {
    // A manifest's entry has a digest, and a path of up to 300 bytes or so.
    constexpr std::int64_t bytes_of_an_entry = 400;
    call.long_body.emplace(directory.scratch());
    return {.bytes =
                std::max(limits.max_json_bytes,
                         bytes_of_an_entry * std::min(limits.max_model_files, INT64_MAX / bytes_of_an_entry)),
            .flag = "--max-json-bytes, or more for --max-model-files"};
  }
  // A file name that is neither a model's nor an archive's is refused before the upload.
  if (!contents_name_of_archive(*filename)) find_bundles(*filename, {""});
  return expect_upload(call, limits, blobs);
}

Reply add_models(const Call& call, const RequestRules& rules, ModelLibrary& models, ModelIntake& intake,
                 Janitor& janitor) {
  const ModelList list = store_models(call, rules, intake, janitor);
  models.note_names(list, call.caller.name.value_or(""));
  return json_response(Status::created, list);
}

Reply delete_model(const Call& call, Janitor& janitor) {
  janitor.delete_model(Digest::parse(call.path_parameter));
  return Response{.status = Status::no_content};
}

Reply list_models(const Call& call, ModelLibrary& models) {
  const auto query = call.query<ModelListQuery>();
  return json_response(Status::ok, ModelList{.models = models.search(query.search, query.limit)});
}

Reply get_model(const Call& call, ModelLibrary& models) {
  return json_response(Status::ok, models.get(Digest::parse(call.path_parameter), call.caller.name));
}

Reply get_archive(const Call& call, ModelLibrary& models, const BlobStore& blobs,
                  const DataDirectory& directory) {
  const ModelDescription model = models.get(Digest::parse(call.path_parameter), call.caller.name);
  Response response = file_response(zip_of(model, models, blobs, directory.scratch()));
  response.headers["Content-Type"] = "application/zip";
  response.headers["Content-Disposition"] =
      fmt::format("attachment; filename=\"{}.zip\"", file_name_of(model));
  return response;
}

}  // namespace aneprof
