#include "server/import/import_reader.hpp"

#include "core/json/json_pieces.hpp"
#include "core/json/json_text.hpp"
#include "core/schema/strict_json.hpp"
#include "core/schema/validator.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "server/import/faults_at.hpp"
#include "server/import/import_rows.hpp"
#include "server/import/imported_job.hpp"

namespace aneprof {
namespace {

using nlohmann::json;

// Holds the JSON text of a result that has passed schema validation.
struct CheckedResult {
  // The format is "job" if the text is a job's document.
  std::string_view format;
  std::string text;
  std::unique_ptr<Idempotency> idempotency;
};

NewJob job_of_checked(const CheckedResult& checked, const ImportQuery& given) {
  NewJob job = checked.format == "job" ? job_of_document(from_json_text<Job>(checked.text), given)
                                       : job_of_result(from_json_text<ImportedResult>(checked.text),
                                                       std::string(checked.format), given);
  if (checked.idempotency) job.idempotency = *checked.idempotency;
  return job;
}

void gather_metrics(json& result) {
  static const std::vector<std::string> names = names_of(every<Metric>());
  for (const std::string& name : names) {
    if (auto member = result.get_ref<json::object_t&>().extract(name))
      result["metrics"][name] = std::move(member.mapped());
  }
}

json parse_piece(std::string_view text) {
  return json::parse(within_the_limit_of_values(text));
}

// Returns nullopt unless `text` is a JSON object with a member called `name`.
std::optional<std::string_view> member_of(std::string_view text, std::string_view name) {
  std::optional<std::string_view> found;
  for_each_member(text, [&](const std::string& key, std::string_view value) {
    if (key == name) found = value;
  });
  return found;
}

class Import {
 public:
  Import(const ImportQuery& given, const Limits& limits, const SchemaLibrary& schemas,
         const std::function<void()>& give_way)
      : given_(given), limits_(limits), schemas_(schemas), give_way_(give_way) {}

  ImportedFile read(std::string_view file) && {
    file = without_byte_order_mark(file);
    if (file.find('\0') != std::string_view::npos)
      throw Error(ErrorCode::invalid_request,
                  "The file is not UTF-8 text. Save it as JSON, or as CSV UTF-8.");
    const char opening = opening_of(file);
    if (opening == ' ') throw Error(ErrorCode::invalid_request, "The file is empty.");
    if (opening == '{' || opening == '[') {
      const std::optional<std::string> mended = check_json(file);
      read_json(mended ? std::string_view(*mended) : file);
    } else {
      read_csv_rows(file, [this](std::int64_t rows) { require_within_limit(rows); }, sink("csv"), warnings_);
    }
    if (results_->empty()) throw Error(ErrorCode::invalid_request, "The file holds no result.");
    return {.results = {.count = results_->size(),
                        .job_at = [results = results_, given = given_](
                                      std::size_t index) { return job_of_checked((*results)[index], given); },
                        .points = std::move(points_)},
            .warnings = std::move(warnings_)};
  }

 private:
  // Google Benchmark writes NaN and Infinity for a counter that has no value, though JSON has neither.
  // Returns a repaired copy of such a file, or nullopt if the file is already valid JSON.
  std::optional<std::string> check_json(std::string_view file) const try {
    check_strictly(file, limits_.max_json_depth);
    return std::nullopt;
  } catch (const Error&) {
    std::string mended = with_null_for_non_finite(file);
    if (mended == file) throw;
    check_strictly(mended, limits_.max_json_depth);
    if (!member_of(mended, "benchmarks")) throw;
    return mended;
  }

  void read_json(std::string_view text) {
    if (member_of(text, "hardware") && member_of(text, "models")) {
      read_coreml_cli_rows(parse_piece(text), sink("coreml-cli"));
    } else if (member_of(text, "deviceResults")) {
      read_xcode_report(parse_piece(text), sink("xcode"));
    } else if (const std::optional<std::string_view> rows = member_of(text, "benchmarks")) {
      read_google_benchmark_rows(*rows, parse_piece(member_of(text, "context").value_or("{}")),
                                 sink("google-benchmark"));
    } else if (const std::optional<std::string_view> jobs = member_of(text, "jobs")) {
      read_own_list(*jobs, "jobs");
    } else if (opening_of(text) == '[') {
      read_own_list(text, "");
    } else {
      read_own("The result", parse_piece(text));
    }
  }

  void read_own_list(std::string_view list, std::string_view name) {
    if (opening_of(list) != '[') throw Error(ErrorCode::invalid_request, "`{}` must be a list.", name);
    std::int64_t count = 0;
    for_each_element(list, [&](std::string_view) { require_within_limit(++count); });
    std::size_t index = 0;
    for_each_element(list, [&](std::string_view element) {
      read_own(fmt::format("Row {} ({}[{}])", index + 1, name, index), parse_piece(element));
      ++index;
    });
  }

  void read_own(const std::string& place, json document) {
    const bool is_job = document.contains("state") && document.contains("request");
    add(place, is_job ? "job" : "result", std::move(document));
  }

  RowSink sink(std::string_view format) {
    return [this, format](const std::string& place, json result) { add(place, format, std::move(result)); };
  }

  void require_within_limit(std::int64_t results) const {
    if (results <= limits_.max_import_results) return;
    throw Error(ErrorCode::too_large,
                "The file has more than the limit of {} results (--max-import-results). Split it.",
                limits_.max_import_results);
  }

  void add(const std::string& place, std::string_view format, json document) {
    require_within_limit(std::ssize(*results_) + 1);
    give_way_();
    naming_faults_at(place, [&] {
      validate(document, schemas_.resolve(format == "job" ? "job.json" : "imported-result.json"), "",
               schemas_, "It");
      if (format != "job") gather_metrics(document);
      CheckedResult checked{.format = format, .text = std::exchange(document, nullptr).dump()};
      const NewJob job = job_of_checked(checked, given_);
      points_.add(job);
      checked.idempotency = key_if_failed(job);
      results_->push_back(std::move(checked));
    });
  }

  // A failed result has no history point by which to detect a repeated import, so it gets an idempotency key.
  std::unique_ptr<Idempotency> key_if_failed(const NewJob& job) {
    const JobOutcome& outcome = job.outcome.value();
    if (!outcome.history.empty()) return nullptr;
    const Digest digest = digest_of_bytes(to_json_text(job.request) + to_json_text(outcome.result.value()));
    return std::make_unique<Idempotency>(Idempotency{
        .key = fmt::format("\n{} {}", digest.hex(), ++repeats_[digest]), .request_digest = digest});
  }

  const ImportQuery& given_;
  const Limits& limits_;
  const SchemaLibrary& schemas_;
  const std::function<void()>& give_way_;
  std::shared_ptr<std::vector<CheckedResult>> results_ = std::make_shared<std::vector<CheckedResult>>();
  SoughtPoints points_;
  std::vector<std::string> warnings_;
  std::map<Digest, int> repeats_;
};

}  // namespace

std::string_view within_the_limit_of_values(std::string_view json) {
  constexpr std::int64_t most_values = 1'500'000;
  if (std::ranges::count_if(
          json, [](char letter) { return letter == ',' || letter == '[' || letter == '{'; }) <= most_values)
    return json;
  throw Error(ErrorCode::too_large,
              "One result has more than the limit of {} values. Leave out some of its samples.", most_values);
}

ImportedFile read_import(std::string_view file, const ImportQuery& given, const Limits& limits,
                         const SchemaLibrary& schemas, const std::function<void()>& give_way) try {
  return Import(given, limits, schemas, give_way).read(file);
} catch (const Error& error) {
  throw Error(error.code(), "{} Nothing was imported.", error.what());
}

}  // namespace aneprof
