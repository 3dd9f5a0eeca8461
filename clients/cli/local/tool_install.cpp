#include "clients/cli/local/tool_install.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "clients/cli/local/external_command.hpp"
#include "core/system/child_process.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/tools/python_tools.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* uv_requirement = "uv==0.14.0";
constexpr const char* how_to_get_uv =
    "Install uv, with `brew install uv` or `pipx install uv`, and run this again.";

Descriptor lock_tool(PythonTool tool, const Notice& tell) {
  fs::create_directories(tools_directory());
  Descriptor lock = Descriptor::open(environment_of(tool).string() + ".lock", O_RDWR | O_CREAT);
  if (::flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  tell(fmt::format("Waiting for another command that is working on {}.", name_of(tool)));
  if (::flock(lock.number(), LOCK_EX) != 0) throw_errno("Cannot lock the tool's folder");
  return lock;
}

// The program holds the lock too, so that it cannot outlive this command and spoil the next install.
bool run_showing_progress(const std::vector<std::string>& words, const Descriptor& lock) {
  const Descriptor nothing = Descriptor::open("/dev/null", O_RDONLY);
  return ChildProcess(words.front(), {words.begin() + 1, words.end()},
                      {nothing.number(), STDERR_FILENO, STDERR_FILENO, lock.number()}, ProcessGroup::shared)
             .wait()
             .exit_status == 0;
}

bool can_run(const std::vector<std::string>& words) try {
  return run_command(words).succeeded;
} catch (const std::system_error&) {
  return false;
}

// Few Macs have uv, and any that has Apple's developer tools has a pip that can fetch it.
std::string find_uv(const fs::path& folder, const Descriptor& lock, const Notice& tell) {
  if (can_run({"uv", "--version"})) return "uv";
  if (!can_run({"python3", "-m", "pip", "--version"}))
    throw Error(ErrorCode::tool_missing, "Neither uv nor pip is on the PATH. {}", how_to_get_uv);
  tell("Fetching uv with pip, since it is not on the PATH.");
  if (!run_showing_progress({"python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check",
                             "--target", folder, uv_requirement},
                            lock))
    throw Error(ErrorCode::tool_missing, "pip could not fetch uv. Its words are above. {}", how_to_get_uv);
  return folder / "bin/uv";
}

// The receipt goes first, so that no daemon takes a half-removed environment for a whole one.
bool remove_environment(PythonTool tool) {
  fs::remove(receipt_of(tool));
  return fs::remove_all(environment_of(tool)) > 0;
}

}  // namespace

bool install_tool(PythonTool tool, const Notice& tell) {
  const Descriptor lock = lock_tool(tool, tell);
  if (programs_of(tool)) return false;
  const fs::path environment = environment_of(tool);
  const fs::path fetched = environment / "uv";
  const fs::path requirements = environment / "requirements.txt";
  remove_environment(tool);
  fs::create_directories(environment);
  write_file(requirements, requirements_of(tool));
  const std::string uv = find_uv(fetched, lock, tell);
  tell(fmt::format("Installing {} into {:?}.", name_of(tool), environment.string()));
  // The settings of a project in the current folder must not choose the Python or the packages.
  const std::string folder = "--directory=" + environment.string();
  const bool has_worked =
      run_showing_progress({uv, "venv", folder, "--no-project", "--allow-existing", "--quiet", "--python",
                            pythons_of_tools, environment},
                           lock) &&
      run_showing_progress({uv, "pip", "install", folder, "--python", environment, "--no-deps",
                            "--only-binary", ":all:", "--compile-bytecode", "--requirements", requirements},
                           lock);
  if (!has_worked) {
    remove_environment(tool);
    throw Error(ErrorCode::tool_missing,
                "uv could not install {}. Its words are above. It needs PyPI, or the index that "
                "UV_DEFAULT_INDEX names.",
                name_of(tool));
  }
  fs::remove_all(fetched);
  move_into_place(requirements, receipt_of(tool));
  return true;
}

bool remove_tool(PythonTool tool, const Notice& tell) {
  const Descriptor lock = lock_tool(tool, tell);
  return remove_environment(tool);
}

}  // namespace aneprof
