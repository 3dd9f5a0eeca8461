// The yardstick for reported predict times: ONNX Runtime in a loop, and none of aneprof's code.
// bare-loop MODEL WARM_UP_S BUDGET_S prints the median in milliseconds, on one thread, for one float input.

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double median_ms(const char* model, double warm_up_s, double budget_s) {
  const Ort::Env environment;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(environment, model, options);

  const std::vector<std::int64_t> shape = session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
  auto input =
      Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size());
  std::mt19937 random(std::random_device{}());
  std::generate_n(input.GetTensorMutableData<float>(), input.GetTensorTypeAndShapeInfo().GetElementCount(),
                  [&] { return std::uniform_real_distribution<float>()(random); });
  const std::string input_name = session.GetInputNames().at(0);
  const std::string output_name = session.GetOutputNames().at(0);
  const char* inputs = input_name.c_str();
  const char* outputs = output_name.c_str();
  const Ort::RunOptions run_options;

  std::vector<double> samples;
  for (const double seconds : {warm_up_s, budget_s}) {
    samples.clear();
    for (const Clock::time_point begun = Clock::now(); seconds_since(begun) < seconds;) {
      const Clock::time_point start = Clock::now();
      session.Run(run_options, &inputs, &input, 1, &outputs, 1);
      samples.push_back(seconds_since(start) * 1000);
    }
  }
  std::ranges::sort(samples);
  return (samples.at((samples.size() - 1) / 2) + samples.at(samples.size() / 2)) / 2;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  std::cout << median_ms(arguments.at(1).c_str(), std::stod(arguments.at(2)), std::stod(arguments.at(3)))
            << '\n';
  return 0;
} catch (const std::exception& exception) {
  std::cerr << "bare-loop MODEL WARM_UP_S BUDGET_S: " << exception.what() << '\n';
  return 1;
}
