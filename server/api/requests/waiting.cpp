#include "server/api/requests/waiting.hpp"

#include <algorithm>

#include "server/api/requests/prefer.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {

Postponed surviving_outages(Postponed postponed) {
  postponed.answer = [answer = std::move(postponed.answer)](bool last_call) -> std::optional<Response> {
    try {
      return answer(last_call);
    } catch (const Error& error) {
      if (last_call || !is_outage(error)) throw;
      return std::nullopt;
    }
  };
  return postponed;
}

Postponed once_ended(std::vector<std::string> job_ids, std::chrono::seconds timeout, const JobReader& jobs,
                     Watchers& watchers, Respond respond) {
  const auto watch = [job_ids, &watchers](const std::function<void()>& wake) {
    auto handles = std::make_shared<std::vector<std::shared_ptr<void>>>();
    for (const std::string& id : job_ids) {
      handles->push_back(watchers.watch(id, wake));
    }
    return handles;
  };
  auto answer = [waiting = std::move(job_ids), &jobs,
                 respond = std::move(respond)](bool last_call) -> std::optional<Response> {
    // The check starts from the last job, which is the likeliest to be unfinished.
    const auto is_over = [&](const std::string& id) { return has_ended(jobs.state_of(id)); };
    if (last_call || std::all_of(waiting.rbegin(), waiting.rend(), is_over)) return respond();
    return std::nullopt;
  };
  return surviving_outages({.watch = watch, .timeout = timeout, .answer = std::move(answer)});
}

PreferredWait::PreferredWait(const Call& call)
    : timeout_(preferred_wait(call.request.header("prefer").value_or(""))) {}

Reply PreferredWait::respond_to_submission(std::vector<std::string> job_ids, const JobReader& jobs,
                                           Watchers& watchers, Respond respond) const {
  if (timeout_) return respond_after(std::move(job_ids), jobs, watchers, std::move(respond));
  return Postponed{
      .answer = [respond = std::move(respond)](bool /*last_call*/) { return std::optional(respond()); }};
}

Reply PreferredWait::respond_after(std::vector<std::string> job_ids, const JobReader& jobs,
                                   Watchers& watchers, Respond respond) const {
  if (!timeout_) return respond();
  return once_ended(std::move(job_ids), *timeout_, jobs, watchers,
                    [seconds = timeout_->count(), respond = std::move(respond)] {
                      Response response = respond();
                      response.headers["Preference-Applied"] = fmt::format("wait={}", seconds);
                      return response;
                    });
}

}  // namespace aneprof
