#include <spdlog/spdlog.h>

#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply create_token(const Call& call, const RequestRules& rules, TokenStore& tokens) {
  const AccessToken token =
      tokens.create(from_json_text<TokenRequest>(rules.check_body(call.body, "token-request.json")));
  spdlog::info("The token {:?} was made, with the scope {}", token.name, name_of(token.scope));
  Response response = json_response(Status::created, token);
  response.headers["Cache-Control"] = "no-store";
  return response;
}

Reply get_session(const Call& call) {
  return json_response(Status::ok, SignedIn{.name = call.caller.name, .scope = call.caller.scope});
}

Reply list_tokens(const Call& /*call*/, TokenStore& tokens) {
  return json_response(Status::ok, tokens.list());
}

Reply confirm_token(const Call& call, TokenStore& tokens) {
  const AccessToken token = tokens.confirm(call.path_parameter);
  spdlog::info("The token {:?} was confirmed", token.name);
  return json_response(Status::ok, token);
}

Reply revoke_token(const Call& call, TokenStore& tokens) {
  const AccessToken token = tokens.revoke(call.path_parameter);
  spdlog::info("The token {:?} was revoked", token.name);
  return json_response(Status::ok, token);
}

}  // namespace aneprof
