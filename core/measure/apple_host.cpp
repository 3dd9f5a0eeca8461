#include "core/measure/apple_host.hpp"

#include <array>
#include <map>
#include <utility>

#include "core/engines/objc/foundation.hpp"

namespace aneprof {
namespace {

using namespace objc;

std::optional<std::string> thermal_state(Id process) {
  constexpr std::array names = {"nominal", "fair", "serious", "critical"};
  const sel::Integer state = send(process, sel::thermal_state);
  if (state < 0 || state >= std::ssize(names)) return std::nullopt;
  return names.at(state);
}

// Core Foundation objects respond to Objective-C messages, so they are held and read like any other object.
std::optional<std::string> power_source() {
  const Object snapshot = Object::adopt(find_function<Id()>("IOKit", "IOPSCopyPowerSourcesInfo")());
  if (snapshot == nullptr) return std::nullopt;
  const std::map<std::string, std::string> names = {
      {"AC Power", "ac"}, {"Battery Power", "battery"}, {"UPS Power", "ups"}};
  const auto found =
      names.find(to_text(find_function<Id(Id)>("IOKit", "IOPSGetProvidingPowerSourceType")(snapshot)));
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void read_power_and_heat(MachineState& state) {
  if (!has_frameworks()) return;
  const AutoreleasePool pool;
  const Object process = send(sel::process_info);
  state.thermal_state = thermal_state(process);
  state.low_power_mode = send(process, sel::is_low_power_mode);
  state.power_source = power_source();
}

Omittable<CoreMlFolders> find_coreml_folders() {
  if (!has_frameworks()) return std::nullopt;
  constexpr sel::Count caches_directory = 13;
  constexpr sel::Count user_domain = 1;
  const AutoreleasePool pool;
  const Object files = send(sel::file_manager);
  const std::vector<Object> caches =
      to_vector(send(files, sel::urls_for_directory, caches_directory, user_domain));
  if (caches.empty()) return std::nullopt;
  // A program without a bundle has its cache under its process name, which no other program shares.
  const std::string process = to_text(send(send(sel::process_info), sel::process_name));
  return CoreMlFolders{.cache = to_path(caches.front()) / process / "com.apple.e5rt.e5bundlecache",
                       .temporary = to_path(send(files, sel::temporary_directory))};
}

void keep_mac_awake() {
  if (!has_frameworks()) return;
  // This is NSActivityUserInitiated, which also prevents idle sleep.
  constexpr sel::Count user_initiated = 0x00FFFFFF;
  const AutoreleasePool pool;
  const Object activity =
      send(send(sel::process_info), sel::begin_activity, user_initiated, make_string("aneprof is measuring"));
  // The token is retained and never released, because the activity lasts only as long as its token.
  send_unmanaged(activity, sel::retain);
}

}  // namespace aneprof
