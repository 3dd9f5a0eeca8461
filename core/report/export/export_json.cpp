#include "core/json/define_document.hpp"
#include "core/report/export/coreml_cli.hpp"
#include "core/report/export/peer_formats.hpp"

namespace aneprof {

ANEPROF_DOCUMENT(BencherMetrics);
ANEPROF_DOCUMENT(GoogleReport);
ANEPROF_DOCUMENT(coreml_cli::Output<coreml_cli::AnalysedModel>);
ANEPROF_DOCUMENT(coreml_cli::Output<coreml_cli::ProfiledModel>);
ANEPROF_DOCUMENT(std::vector<ActionBenchmark>);

}  // namespace aneprof
