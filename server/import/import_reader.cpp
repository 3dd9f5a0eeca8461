#include "server/import/import_reader.hpp"

#include "core/documents/json_text.hpp"
#include "core/schema/strict_json.hpp"
#include "core/schema/validator.hpp"
#include "core/system/sha256.hpp"
#include "server/import/faults_at.hpp"
#include "server/import/import_rows.hpp"
#include "server/import/imported_job.hpp"

namespace aneprof {
namespace {

using nlohmann::json;

class Import {
 public:
  Import(const ImportQuery& given, const Limits& limits, const SchemaLibrary& schemas)
      : given_(given), limits_(limits), schemas_(schemas) {}

  ImportedFile read(std::string_view file) && {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (file.starts_with(byte_order_mark)) file.remove_prefix(byte_order_mark.size());
    if (file.find('\0') != std::string_view::npos)
      throw Error(ErrorCode::invalid_request,
                  "The file is not UTF-8 text. Save it as JSON, or as CSV UTF-8.");
    const std::size_t start = file.find_first_not_of(" \t\r\n");
    if (start == std::string_view::npos) throw Error(ErrorCode::invalid_request, "The file is empty.");
    if (file[start] == '{' || file[start] == '[') {
      read_json(parse_json(file));
    } else {
      read_csv_rows(file, sink("csv"), warnings_);
    }
    if (jobs_.empty()) throw Error(ErrorCode::invalid_request, "The file holds no result.");
    return {.jobs = std::move(jobs_), .warnings = std::move(warnings_)};
  }

 private:
  // Google Benchmark writes NaN and Infinity for a counter that has no value, though JSON has neither.
  json parse_json(std::string_view file) const try {
    return parse_strictly(file, limits_.max_json_depth);
  } catch (const Error&) {
    const std::string mended = with_null_for_non_finite(file);
    if (mended == file) throw;
    json document = parse_strictly(mended, limits_.max_json_depth);
    if (!document.contains("benchmarks")) throw;
    return document;
  }

  // A result that failed has no point by which the history could know it again, so it gets a key.
  void give_key_if_failed(NewJob& job) {
    const JobOutcome& outcome = job.outcome.value();
    if (!outcome.history.empty()) return;
    const Digest digest = digest_of_bytes(to_json_text(job.request) + to_json_text(outcome.result.value()));
    job.idempotency = {.key = fmt::format("\n{} {}", digest.hex(), ++repeats_[digest]),
                       .request_digest = digest};
  }

  void read_json(json document) {
    if (document.contains("hardware") && document.contains("models")) {
      read_coreml_cli_rows(document, sink("coreml-cli"));
    } else if (document.contains("benchmarks")) {
      read_google_benchmark_rows(document, sink("google-benchmark"));
    } else if (document.contains("jobs")) {
      read_own_list(document["jobs"], "jobs");
    } else if (document.is_array()) {
      read_own_list(document, "");
    } else {
      read_own("The result", std::move(document));
    }
  }

  void read_own_list(json& list, std::string_view name) {
    std::size_t index = 0;
    for (json& document : list) {
      read_own(fmt::format("Row {} ({}[{}])", index + 1, name, index), std::move(document));
      ++index;
    }
  }

  void read_own(const std::string& place, json document) {
    if (!document.contains("state") || !document.contains("request")) {
      sink("result")(place, std::move(document));
      return;
    }
    add(place, [&] { return job_of_document(checked<Job>(document, "job.json"), given_); });
  }

  RowSink sink(const std::string& format) {
    return [this, format](const std::string& place, json result) {
      add(place, [&] {
        return job_of_result(checked<ImportedResult>(result, "imported-result.json"), format, given_);
      });
    };
  }

  template <class Document>
  Document checked(json& document, const std::string& schema) const {
    validate(document, schemas_.resolve(schema), "", schemas_, "It");
    return from_json_text<Document>(document.dump());
  }

  void add(const std::string& place, const std::function<NewJob()>& make) {
    if (std::ssize(jobs_) == limits_.max_import_results) {
      throw Error(ErrorCode::too_large,
                  "The file has more than the limit of {} results (--max-import-results). Split it.",
                  limits_.max_import_results);
    }
    naming_faults_at(place, [&] { jobs_.push_back(make()); });
    give_key_if_failed(jobs_.back());
  }

  const ImportQuery& given_;
  const Limits& limits_;
  const SchemaLibrary& schemas_;
  std::vector<NewJob> jobs_;
  std::vector<std::string> warnings_;
  std::map<Digest, int> repeats_;
};

}  // namespace

ImportedFile read_import(std::string_view file, const ImportQuery& given, const Limits& limits,
                         const SchemaLibrary& schemas) try {
  return Import(given, limits, schemas).read(file);
} catch (const Error& error) {
  throw Error(error.code(), "{} Nothing was imported.", error.what());
}

}  // namespace aneprof
