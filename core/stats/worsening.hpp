#pragma once

#include <optional>

#include "core/documents/history/history.hpp"
#include "core/documents/job_request.hpp"
#include "core/documents/result.hpp"

namespace aneprof {

// Says whether the series' one point is plainly worse than `earlier`. They were measured at different times,
// so that takes more than the floor: their launches must not overlap.
std::optional<Worsening> find_worsening(const Series& series, const HistoryPoint& earlier,
                                        const JobRequest& request);

}  // namespace aneprof
