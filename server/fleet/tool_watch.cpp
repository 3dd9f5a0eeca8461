#include "server/fleet/tool_watch.hpp"

#include <spdlog/spdlog.h>

#include "core/tools/python_tools.hpp"

namespace aneprof {

void ToolWatch::notice_changes() {
  if (list_tools() == tools()) return;
  const std::scoped_lock updating(updating_);
  std::vector<ToolInfo> current = list_tools();
  if (current == tools()) return;
  std::vector<EngineInfo> engines = inspector_.probe().machine.value().engines;
  std::optional<Registration> own = registration();
  // The lab's own machine changes first, since a job may start as soon as the store has the new offers.
  lab_.replace_own_engines(engines);
  if (own) {
    own->machine.engines = std::move(engines);
    own->machine.tools = current;
    lab_.machines().update_offers(*own);
  }
  spdlog::info("A tool was installed or removed, so the engines were probed again");
  const std::scoped_lock lock(mutex_);
  tools_ = std::move(current);
  registration_ = std::move(own);
}

std::vector<ToolInfo> ToolWatch::tools() const {
  const std::scoped_lock lock(mutex_);
  return tools_;
}

void ToolWatch::keep_current(Registration registration) {
  const std::scoped_lock lock(mutex_);
  registration_ = std::move(registration);
}

std::optional<Registration> ToolWatch::registration() const {
  const std::scoped_lock lock(mutex_);
  return registration_;
}

}  // namespace aneprof
