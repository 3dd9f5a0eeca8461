#pragma once

#include <memory>

#include "server/daemon/settings.hpp"
#include "server/runtime/right_of_way.hpp"
#include "server/store/blobs/leases.hpp"

namespace aneprof {

// SQLite and the data folder, or a fleet's PostgreSQL and its files.
std::unique_ptr<Database> open_database(const Settings& settings, const DataDirectory& directory);
std::unique_ptr<BlobStore> open_blobs(const Settings& settings, const DataDirectory& directory,
                                      Database& database, Leases& leases, RightOfWay& right_of_way);

// For --copy-to.
void copy_to_postgres(const Settings& settings);

}  // namespace aneprof
