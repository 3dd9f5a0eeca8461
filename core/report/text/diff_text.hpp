#pragma once

#include <string>
#include <vector>

#include "core/documents/model_diff.hpp"

namespace aneprof {

std::string diff_text(const ModelDiff& diff);

// Each renders a title and the first few ops, or an empty string if there are none. `count` is the number of
// moved ops, of which the list may hold only some.
std::string moved_ops_text(const std::vector<MovedOp>& ops, std::int64_t count);
std::string slower_ops_text(const std::vector<SlowerOp>& ops, std::string_view title);

// Returns words such as "2.1 times as long", or "new".
std::string slowdown_text(const SlowerOp& op);

}  // namespace aneprof
