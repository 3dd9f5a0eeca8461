#pragma once

#include "core/documents/history/project.hpp"
#include "server/store/history/history_store.hpp"

namespace aneprof {

ProjectList list_projects(Database& database);

// Throws not_found if the project has no history.
ProjectSummary summarise_project(Database& database, const std::string& project, const ProjectQuery& query,
                                 const SeriesReading& before_each);

}  // namespace aneprof
