#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"

namespace aneprof {
namespace {

ModelSubmission read_submission(const Call& call, const Services& services) try {
  return from_json_text<ModelSubmission>(services.rules.check_body(call.body, "model-request.json"));
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_json) throw;
  throw Error(error.code(), "{} To send a model file as the body, add ?filename=NAME.", error.what());
}

ModelList store_upload(const std::string& filename, const Call& call, Services& services) try {
  return services.intake.add_upload(filename, *call.upload);
} catch (const Error& error) {
  const bool is_curl = call.request.header("user-agent").value_or("").starts_with("curl/");
  if (error.code() != ErrorCode::invalid_model || !is_curl) throw;
  throw Error(error.code(), "{} With curl, use --data-binary: -d and -F change the bytes.", error.what());
}

ModelList store_models(const Call& call, Services& services) {
  if (const std::optional<std::string> filename = call.query<UploadQuery>().filename) {
    return store_upload(*filename, call, services);
  }
  const ModelSubmission submission = read_submission(call, services);
  if (submission.path) return services.intake.add_path(*submission.path);
  return services.intake.add_manifest(submission.name.value(), submission.files.value());
}

}  // namespace

BodyLimit expect_models(Call& call, Services& services) {
  const std::optional<std::string> filename = call.query<UploadQuery>().filename;
  if (!filename) return expect_json(call, services);
  // A name that is no model's is refused before the upload.
  if (!contents_name_of_archive(*filename)) find_bundles(*filename, {""});
  return expect_upload(call, services);
}

Reply add_models(const Call& call, Services& services) {
  return json_response(Status::created, store_models(call, services));
}

Reply delete_model(const Call& call, Services& services) {
  services.janitor.delete_model(Digest::parse(call.path_parameter));
  return Response{.status = Status::no_content};
}

Reply get_model(const Call& call, Services& services) {
  return json_response(Status::ok, services.models.get(Digest::parse(call.path_parameter)));
}

}  // namespace aneprof
