// Times the training step of the product: drawing and copying a batch, both passes, clipping and Adam.
// training_step.py runs it beside PyTorch.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/parallel.hpp"
#include "kernels/processor.hpp"
#include "nn/descent.hpp"

namespace {

using namespace eofcast;

class Noise : public nn::Samples {
 public:
  explicit Noise(const nn::Architecture& architecture)
      : values_(2048, architecture.sample_size() + architecture.outputs) {
    Random random(1);
    for (float& value : values_.flat()) value = static_cast<float>(random.normal());
  }
  size_t size() const override { return values_.rows(); }
  float fill(size_t index, std::span<float> input, std::span<float> target) const override {
    std::copy_n(&values_(index, 0), input.size(), input.begin());
    std::copy_n(&values_(index, input.size()), target.size(), target.begin());
    return 1;
  }

 private:
  Matrix<float> values_;
};

/// One thread is timed by its own processor time, which other work on the machine disturbs less.
double now(int threads) {
  timespec time{};
  clock_gettime(threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

double median_step_seconds(const nn::Architecture& architecture, size_t batch, int threads, double duration) {
  const Noise samples(architecture);
  const nn::Order order = nn::Order::drawn(samples.size(), Random(2));
  nn::Descent descent(nn::Network::initial(architecture, Random(3)), {.batch = batch, .share_batches = threads > 1});
  std::vector<double> times;
  for (const double end = now(threads) + duration; now(threads) < end || times.size() < 5;) {
    const double start = now(threads);
    if (!descent.step({samples, order, times.size() * batch, batch}, 1e-3)) throw std::runtime_error("diverged");
    times.push_back(now(threads) - start);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void report(const std::vector<std::string>& words) {
  const std::map<std::string, nn::Kind> kinds{
      {"lstm", nn::Kind::lstm}, {"rnn", nn::Kind::rnn}, {"tcn", nn::Kind::tcn}, {"mlp", nn::Kind::mlp}};
  const auto number = [&](size_t index) { return std::stoul(words[index]); };
  const nn::Architecture architecture{.kind = kinds.at(words[0]),
                                      .window = number(2),
                                      .inputs = number(3),
                                      .outputs = number(6),
                                      .widths = std::vector<size_t>(number(4), number(5))};
  const size_t batch = number(1);
  const int threads = std::stoi(words[7]);
  with_threads(threads, [&] {
    const double seconds = median_step_seconds(architecture, batch, threads, std::stod(words[8]));
    fmt::print(R"({{"seconds": {}, "flops": {}, "instruction_set": "{}"}})"
               "\n",
               seconds, batch * architecture.training_flops(), kernels::instruction_set());
  });
}

}  // namespace

int main(int count, char** words) try {
  if (count != 10)
    throw std::invalid_argument("expected KIND BATCH WINDOW INPUTS LAYERS UNITS OUTPUTS THREADS SECONDS");
  report({words + 1, words + count});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_training_step: %s\n", error.what());
  return 1;
}
