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

// What Linux and macOS do differently with files and processes.
namespace aneprof {

// The folder of the running program, where its sibling programs are.
std::filesystem::path program_directory();

std::filesystem::path default_data_directory();

std::filesystem::path default_cache_directory();

// Differs between machines whose disks are clones, as far as the system knows.
std::string hardware_id();

const char* utf8_locale_name();

// "launchd" or "systemd".
const char* native_service_manager();

// Copies a file or a folder at once, where the file system can. Returns whether it did.
bool clone_tree(const std::filesystem::path& from, const std::filesystem::path& to);

// Returns once a power cut could not lose the file's bytes or the folder's entries.
void flush_to_disk(const Descriptor& file);

// Has the disk begin on what was written so far, so that a later flush has little left to wait for.
void start_flushing(const Descriptor& file);

// Makes a child close every descriptor from `first_closed` up. Returns the spawn flags that this needs.
int close_other_descriptors(posix_spawn_file_actions_t& actions, int first_closed);

// Hands the heap's free pages back to the system.
void release_free_memory();

// Other threads then get the processor first. It cannot be undone.
void lower_priority_of_this_thread();

char** process_environment();

// What the process holds of its own, without the files that it maps. Nothing if it has gone.
std::optional<std::int64_t> memory_of_process(pid_t process);

std::vector<pid_t> children_of_process(pid_t process);

std::int64_t peak_resident_bytes(const rusage& usage);
// When the file's bytes last changed, and when anything about it did.
std::array<std::int64_t, 2> change_times_ns(const struct stat& facts);

}  // namespace aneprof
