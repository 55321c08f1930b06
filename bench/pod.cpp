// Decomposes a matrix of float32 values in a file, and prints the seconds taken and the singular values as JSON.
#include "transform/pod.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "core/error.hpp"
#include "core/monitor.hpp"
#include "core/parallel.hpp"

namespace {

void run(std::span<char*> arguments) {
  using namespace eofcast;
  if (arguments.size() != 6) throw UsageError("usage: bench_pod FILE ROWS COLUMNS MODES THREADS");
  Matrix<float> data(std::stoul(arguments[2]), std::stoul(arguments[3]));
  std::ifstream file(arguments[1], std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(data.data()), static_cast<std::streamsize>(data.flat().size_bytes())))
    throw DataError("{}: expected {} x {} values", arguments[1], data.rows(), data.columns());

  const std::vector<double> weight(data.columns(), 1);
  Pod pod;
  const double start = clock_seconds();
  with_threads(std::stoi(arguments[5]),
               [&] { pod = Pod::fit(data.view(), weight, {.modes = std::stoul(arguments[4])}); });
  const double seconds = clock_seconds() - start;
  std::string values;
  for (const double value : pod.singular_values()) values += fmt::format("{}{}", values.empty() ? "" : ", ", value);
  fmt::print("{{\"seconds\": {}, \"singular_values\": [{}]}}\n", seconds, values);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    run({arguments, static_cast<std::size_t>(count)});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
