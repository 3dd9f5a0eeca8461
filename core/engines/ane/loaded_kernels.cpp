#include "core/engines/ane/loaded_kernels.hpp"

#include <algorithm>
#include <ranges>

#include "core/engines/ane/kernel.hpp"
#include "core/model/coreml/chain.hpp"
#include "core/stats/summary.hpp"
#include "core/system/stopwatch.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof::ane {
namespace {

constexpr int copy_rounds = 9;

// A station is one kernel of a chain, with the copies that feed it and its timing samples.
struct Station {
  std::string name;
  Kernel kernel;
  // Each pair copies an earlier kernel's output surface to an input surface of this kernel.
  std::vector<std::pair<const Surface*, const Surface*>> copies;
  std::vector<double> copy_ms;
  std::vector<double> evaluate_ms;

  void take_inputs() const {
    for (const auto& [from, to] : copies) {
      to->copy_from(*from);
    }
  }
};

// A feed is an input that comes from the job, and not from an earlier kernel.
struct Feed {
  const Port* port = nullptr;
  bool is_weight = false;
  std::string bytes;
};

void add_to(Omittable<double>& total, const Omittable<double>& part) {
  if (part) total = total.value_or(0) + *part;
}

class LoadedKernels : public LoadedModel {
 public:
  explicit LoadedKernels(const LaunchRequest& request)
      : is_chain_(request.model.format == ModelFormat::chain),
        is_real_time_(request.job.engine_options.realtime.value_or(false)),
        expects_a_hit_(request.kind == LaunchKind::warm || request.kind == LaunchKind::turns) {
    const EngineOptions& options = request.job.engine_options;
    CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
    transpose_weights(model, options.transpose.value_or(std::vector<std::string>()));
    const std::span<const CoreMlModel> programs = is_chain_ ? std::span(model.stages) : std::span(&model, 1);
    std::vector<Signature> signatures;
    std::ranges::transform(programs, std::back_inserter(signatures), signature_of_kernel);
    const auto links = link_programs(signatures);
    mark_weights(request.model.inputs, options.dynamic_weights.value_or(std::vector<std::string>()));

    CompileCache cache(request);
    stations_.reserve(programs.size());
    for (std::size_t place = 0; place < programs.size(); ++place) {
      const std::string& name = signatures[place].name;
      naming(name,
             [&] { stations_.push_back({.name = name, .kernel = Kernel(programs[place], cache, request)}); });
      connect(stations_.back(), links[place]);
    }
    output_order_ = signatures.back().outputs;
  }

  void set_inputs(InputValues inputs) override {
    for (NamedTensor& input : inputs.tensors) {
      Feed& feed = feeds_.at(input.name);
      feed.bytes = std::move(input.tensor).converted_to(feed.port->type).bytes();
      feed.port->surface.write(feed.bytes);
    }
  }

  void predict() override {
    for (const Station& station : stations_) {
      station.take_inputs();
      naming(station.name, [&] { station.kernel.evaluate(); });
    }
  }

  double time_prediction() override {
    const Stopwatch whole;
    double mark = 0;
    const auto lap = [&] {
      const double before = std::exchange(mark, whole.milliseconds());
      return mark - before;
    };
    for (Station& station : stations_) {
      if (!station.copies.empty()) {
        station.take_inputs();
        station.copy_ms.push_back(lap());
      }
      naming(station.name, [&] { station.kernel.evaluate(); });
      station.evaluate_ms.push_back(lap());
    }
    return mark;
  }

  std::vector<double> time_loop(const LoopPlan& plan) override {
    for (Station& station : stations_) {
      for (std::vector<double>* laps : {&station.copy_ms, &station.evaluate_ms}) {
        // Discard the first prediction's samples, because that prediction is not part of the loop.
        if (!has_looped_) laps->clear();
        laps->reserve(laps->size() + plan.most);
      }
    }
    has_looped_ = true;
    if (!is_real_time_) return LoadedModel::time_loop(plan);

    const objc::AutoreleasePool pool;
    const CompiledProgram& program = stations_.front().kernel.program();
    program.begin_real_time();
    std::vector<double> samples;
    try {
      samples = LoadedModel::time_loop(plan);
    } catch (const Error&) {
      program.end_real_time();
      throw;
    }
    program.end_real_time();
    return samples;
  }

  std::vector<NamedTensor> outputs() override {
    std::vector<NamedTensor> tensors;
    for (const Feature& output : output_order_) {
      const Port& port = stations_.back().kernel.outputs().at(output.name);
      std::string bytes(port.surface.size_bytes(), '\0');
      port.surface.read_into(bytes);
      tensors.push_back({.name = output.name, .tensor = Tensor(port.type, port.shape, std::move(bytes))});
    }
    return tensors;
  }

  void add_figures(LaunchResult& result) override {
    LaunchRecord& record = result.record.value();
    Breakdown& whole = record.breakdown.emplace();
    std::vector<Breakdown> parts;
    for (const Station& station : stations_) {
      const Breakdown& part = parts.emplace_back(breakdown_of(station));
      for (const BreakdownTime& time : breakdown_times) {
        add_to(whole.*time.field, part.*time.field);
      }
      add_to(whole.flop_count, part.flop_count);
      if (part.compile_cache && whole.compile_cache.value_or(CacheUse::hit) == CacheUse::hit)
        whole.compile_cache = part.compile_cache;
    }
    settle_rate(whole);
    if (has_looped_) time_copies(whole);
    if (is_chain_) record.programs = std::move(parts);
    // The load time excludes reading and hashing the files, which is aneprof's own work.
    record.load_ms = whole.compile_ms.value_or(0) + whole.load_ms.value_or(0);
    if (!expects_a_hit_ || whole.compile_cache == CacheUse::hit) return;
    record.recompiled = true;
    result.warnings.push_back(make_warning(WarningCode::recompiled,
                                           "The compiled program was gone or did not load, so a warm launch "
                                           "compiled it again. That load is not counted."));
  }

 private:
  void naming(const std::string& program, const auto& work) const try { work(); } catch (const Error& error) {
    if (!is_chain_) throw;
    throw Error(error.code(), "In {:?}: {}", program, error.what());
  }

  void mark_weights(const std::vector<Feature>& inputs, const std::vector<std::string>& weights) {
    std::vector<std::string> names;
    std::ranges::transform(inputs, std::back_inserter(names), &Feature::name);
    for (const std::string& name : weights) {
      if (std::ranges::count(names, name) == 0) {
        throw Error(ErrorCode::invalid_input, "`dynamic_weights` names {:?}, which is no input. {}", name,
                    suggest(name, names));
      }
      feeds_[name].is_weight = true;
    }
  }

  void connect(Station& station, const std::map<std::string, ChainLink>& links) {
    for (const auto& [name, port] : station.kernel.inputs()) {
      const ChainLink& link = links.at(name);
      if (link.program) {
        station.copies.emplace_back(&stations_[*link.program].kernel.outputs().at(link.name).surface,
                                    &port.surface);
      } else {
        feeds_[link.name].port = &port;
      }
    }
  }

  static Breakdown breakdown_of(const Station& station) {
    Breakdown part = station.kernel.facts();
    part.program = station.name;
    if (!station.copy_ms.empty()) part.surface_copy_ms = median(station.copy_ms);
    if (!station.evaluate_ms.empty()) part.evaluate_ms = median(station.evaluate_ms);
    settle_rate(part);
    return part;
  }

  double time_feeding(bool weights) const {
    const Stopwatch writing;
    for (const auto& [name, feed] : feeds_) {
      if (feed.is_weight == weights) feed.port->surface.write(feed.bytes);
    }
    return writing.milliseconds();
  }

  // Times the copies with a prediction in each round, because locking a surface may wait for the hardware.
  void time_copies(Breakdown& whole) {
    std::vector<std::pair<const Surface*, std::string>> copies;
    for (const auto& [name, port] : stations_.back().kernel.outputs()) {
      copies.emplace_back(&port.surface, std::string(port.surface.size_bytes(), '\0'));
    }
    std::vector<double> inputs_ms;
    std::vector<double> weights_ms;
    std::vector<double> outputs_ms;
    for (int round = 0; round < copy_rounds; ++round) {
      inputs_ms.push_back(time_feeding(false));
      weights_ms.push_back(time_feeding(true));
      predict();
      const Stopwatch reading;
      for (auto& [surface, bytes] : copies) {
        surface->read_into(bytes);
      }
      outputs_ms.push_back(reading.milliseconds());
    }
    whole.input_copy_ms = median(inputs_ms);
    whole.output_copy_ms = median(outputs_ms);
    if (std::ranges::any_of(std::views::values(feeds_), &Feed::is_weight))
      whole.weight_rewrite_ms = median(weights_ms);
  }

  bool is_chain_;
  bool is_real_time_;
  bool expects_a_hit_;
  bool has_looped_ = false;
  std::vector<Station> stations_;
  std::map<std::string, Feed> feeds_;
  std::vector<Feature> output_order_;
};

}  // namespace

std::unique_ptr<LoadedModel> load_kernels(const LaunchRequest& request) {
  return std::make_unique<LoadedKernels>(request);
}

}  // namespace aneprof::ane
