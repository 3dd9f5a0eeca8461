#pragma once

#include <semaphore>

#include "server/launch/launcher.hpp"
#include "server/runtime/right_of_way.hpp"

namespace aneprof {

// Runs the launches that only inspect the machine, a model or a job's inputs. They skip the queue.
class Inspector {
 public:
  // While this object lives, the thread's inspections, and their wait for a free slot, end when the check
  // throws. A running job reaches the inspector by many paths, and must be cancelable on each.
  class Interest {
   public:
    explicit Interest(std::function<void()> check_still_wanted);
    Interest(const Interest&) = delete;
    Interest& operator=(const Interest&) = delete;
    ~Interest();
  };

  Inspector(const Launcher& launcher, RightOfWay& right_of_way, double timeout_s,
            std::vector<std::string> allowed_engines)
      : launcher_(launcher),
        right_of_way_(right_of_way),
        timeout_s_(timeout_s),
        allowed_engines_(std::move(allowed_engines)) {}

  LaunchResult probe();
  ModelDescription describe(const std::filesystem::path& model, ModelFormat format,
                            const std::vector<ManifestFile>& files);
  // Throws if the job's function, shapes or inputs do not suit the model.
  void check_inputs(LaunchRequest request);
  Fallback analyse_fallback(LaunchRequest request);
  LaunchResult diff(LaunchRequest request);

 private:
  static constexpr int max_at_once = 2;

  LaunchResult launch(const LaunchRequest& request);

  const Launcher& launcher_;
  RightOfWay& right_of_way_;
  double timeout_s_;
  std::vector<std::string> allowed_engines_;
  std::counting_semaphore<max_at_once> places_{max_at_once};
};

}  // namespace aneprof
