#include "server/api/requests/long_responses.hpp"

#include "server/api/requests/responses.hpp"

namespace aneprof {
namespace {

void spool_if_long(Response& response, const std::filesystem::path& scratch) {
  if (std::ssize(response.body) <= Spool::most_in_memory) return;
  Spool spool(scratch);
  spool.append(std::exchange(response.body, {}));
  response.file = std::make_shared<const Descriptor>(std::move(spool).file());
}

}  // namespace

Response spooled_response(Status status, const std::string& content_type, Spool body) {
  if (body.is_in_memory()) return typed_response(status, content_type, body.text());
  Response response = typed_response(status, content_type, "");
  response.file = std::make_shared<const Descriptor>(std::move(body).file());
  return response;
}

Reply with_spooled_body(Reply reply, const std::filesystem::path& scratch) {
  if (auto* response = std::get_if<Response>(&reply)) spool_if_long(*response, scratch);
  if (auto* postponed = std::get_if<Postponed>(&reply)) {
    postponed->answer = [answer = std::move(postponed->answer), scratch](bool last_call) {
      std::optional<Response> response = answer(last_call);
      if (response) spool_if_long(*response, scratch);
      return response;
    };
  }
  return reply;
}

ListBody::ListBody(const std::filesystem::path& scratch, std::string_view member) : spool_(scratch) {
  spool_.append(fmt::format(R"({{"{}":[)", member));
  opening_bytes_ = spool_.size_bytes();
}

void ListBody::add(std::string_view item_json) {
  if (spool_.size_bytes() > opening_bytes_) spool_.append(",");
  spool_.append(item_json);
}

}  // namespace aneprof
