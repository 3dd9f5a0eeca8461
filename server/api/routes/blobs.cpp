#include <fcntl.h>

#include "core/documents/lab/queries.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

namespace {

// Returns the stored blob, and whether it is new to the daemon.
std::pair<Blob, bool> store_blob(const Call& call, const BlobStore& blobs, Janitor& janitor,
                                 const std::optional<Digest>& expected) {
  const Blob blob = call.upload->finish(expected);
  const bool is_new = !blobs.find(blob.digest);
  blobs.keep(blob, call.upload->partial_path());
  if (is_new) janitor.uploads().note(blob.digest, call.caller.name);
  return {blob, is_new};
}

}  // namespace

BodyLimit expect_blob(Call& call, const Limits& limits, const BlobStore& blobs) {
  // A malformed digest is refused before the upload.
  Digest::parse(call.path_parameter);
  return expect_upload(call, limits, blobs);
}

Reply find_like_blob(const Call& call, const BlobStore& blobs) {
  const auto query = call.query<LikeBlobQuery>();
  if (!query.size_bytes || !query.start_digest)
    throw Error(ErrorCode::invalid_request, "Give both `size_bytes` and `start_digest`.");
  const std::optional<Blob> blob = blobs.find_like(*query.size_bytes, *query.start_digest);
  if (!blob) throw Error(ErrorCode::not_found, "No blob has that size and that start.");
  return json_response(Status::ok, *blob);
}

Reply add_blob(const Call& call, const BlobStore& blobs, Janitor& janitor) {
  return json_response(Status::created, store_blob(call, blobs, janitor, std::nullopt).first);
}

Reply put_blob(const Call& call, const BlobStore& blobs, Janitor& janitor) {
  const auto [blob, is_new] = store_blob(call, blobs, janitor, Digest::parse(call.path_parameter));
  return json_response(is_new ? Status::created : Status::ok, blob);
}

Reply get_blob(const Call& call, const BlobStore& blobs) {
  const Digest digest = Digest::parse(call.path_parameter);
  const std::optional<Blob> blob = blobs.find(digest);
  if (!blob) throw Error(ErrorCode::not_found, "There is no blob {}.", digest.text());
  if (call.request.method != "HEAD")
    return file_response(Descriptor::open(blobs.fetch(digest).path, O_RDONLY));
  // Clients send HEAD before each upload, so answering it must not download the blob.
  Response response = typed_response(Status::ok, "application/octet-stream", "");
  response.omitted_bytes = blob->size_bytes;
  return response;
}

}  // namespace aneprof
