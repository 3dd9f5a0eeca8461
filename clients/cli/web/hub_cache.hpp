#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/web/hub_address.hpp"
#include "core/bundle/local_scan.hpp"

namespace aneprof {

// Downloads the models at the address, unless the user's cache has them, and returns their place there.
std::filesystem::path download_from_hub(const HubAddress& address);

// Returns the address, with its commit, of a path in that cache, and null for any other path.
std::optional<HubAddress> hub_address_of(const std::filesystem::path& path);

// Downloads a file that a cached model turns out to need, if its repository has that file.
void download_neighbour(const std::filesystem::path& path);

// Takes the paths, stored models' ids and hf:// addresses that a user gave.
LocalModels find_models(std::vector<std::string> arguments);

}  // namespace aneprof
