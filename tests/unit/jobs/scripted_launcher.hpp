#pragma once

#include "server/launch/launcher.hpp"

namespace aneprof {

// Answers each launch in process, as a sound worker would. A model's file holds one number, which is the
// milliseconds that its predictions take.
class ScriptedLauncher final : public Launcher {
 public:
  // It sees each launch of one kind with the usual answer, and may change that or throw.
  using Script = std::function<void(const LaunchRequest&, const LaunchControl&, LaunchResult&)>;

  LaunchResult launch(const LaunchRequest& request, const LaunchControl& control) const override;
  std::shared_ptr<void> launch_companion(const LaunchRequest& request,
                                         const LaunchControl& control) const override;
  std::unique_ptr<InterleavedLaunch> launch_interleaved(const LaunchRequest& request,
                                                        LaunchControl control) const override;

  void on(LaunchKind kind, Script script) { scripts_[kind] = std::move(script); }
  // With `is_hit`, only those launches of that kind fail.
  void fail(LaunchKind kind, ErrorCode code,
            const std::function<bool(const LaunchRequest&)>& is_hit = nullptr);

  // The kinds of the launches so far, with spaces, but for those that only inspect.
  std::string kinds() const;
  std::vector<LaunchRequest> requests(LaunchKind kind) const;
  // The model's name for each turn that an interleaved launch was given.
  const std::vector<std::string>& turns() const { return turns_; }

 private:
  LaunchResult usual_answer(const LaunchRequest& request) const;

  std::map<LaunchKind, Script> scripts_;
  mutable std::vector<LaunchRequest> requests_;
  mutable std::vector<std::string> turns_;
};

}  // namespace aneprof
