#pragma once

#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/system/descriptor.hpp"

// These functions cover what Linux and macOS do differently with files and processes.
namespace aneprof {

// Returns the folder of the running program, which also holds its sibling programs.
std::filesystem::path program_directory();

std::filesystem::path default_data_directory();

std::filesystem::path default_cache_directory();

// Returns an id that differs even between machines with cloned disks, as far as the system can tell.
std::string hardware_id();

const char* utf8_locale_name();

// Returns "launchd" or "systemd".
const char* native_service_manager();

// Makes an instant copy of a file or folder, if the file system can clone. Returns whether it did.
bool clone_tree(const std::filesystem::path& from, const std::filesystem::path& to);

// Returns once a power cut could not lose the file's bytes or the folder's entries.
void flush_to_disk(const Descriptor& file);

// Starts writing the file's pending bytes to disk, so that a later flush has little left to wait for.
void start_flushing(const Descriptor& file);

// Makes a child close every descriptor from `first_closed` up. Returns the spawn flags that this needs.
int close_other_descriptors(posix_spawn_file_actions_t& actions, int first_closed);

// Hands the heap's free pages back to the system.
void release_free_memory();

// Lets other threads get the processor first. The change cannot be undone.
void lower_priority_of_this_thread();

char** process_environment();

// Returns the process's own memory in bytes, without the files that it maps, or null if the process is gone.
std::optional<std::int64_t> memory_of_process(pid_t process);

std::vector<pid_t> children_of_process(pid_t process);

std::int64_t peak_resident_bytes(const rusage& usage);
// Returns the file's mtime (the last change of its bytes) and ctime (the last change of any kind).
std::array<std::int64_t, 2> change_times_ns(const struct stat& facts);

}  // namespace aneprof
