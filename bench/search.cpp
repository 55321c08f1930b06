// Runs one search on a weekly table, and scores its winner on weeks that the search never saw. See search.py.
//
// Usage: bench_search TABLE.f32 COLUMNS LEADS SEED SEARCH
// SEARCH is "published", "genetic" or "random". Prints a line of work and RMSE for each size of that search.

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "learn/portfolio.hpp"
#include "study/plan.hpp"
#include "study/search/held_out.hpp"
#include "study/search/search.hpp"

namespace {

using namespace eofcast;

Task read_task(const std::string& path, size_t columns) {
  Matrix<float> values(std::filesystem::file_size(path) / (columns * sizeof(float)), columns);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.flat().size_bytes()));
  std::vector<std::string> names;
  for (size_t column = 0; column < columns; ++column) names.push_back(std::to_string(column));
  const TimeAxis time = TimeAxis::regular({1981, 10, 22}, {.seconds = 7 * seconds_per_day}, values.rows());
  return {.target = {.series = {.time = time, .space = Space::of_stations(names), .values = std::move(values)}}};
}

std::vector<SearchSettings> sizes_of(const std::string& name) {
  if (name != "published")
    return {{.method = name, .population = 12, .budget = 0.16}, {.method = name, .population = 12, .budget = 0.7}};
  return {{.method = "genetic", .preset = name, .population = 6, .generations = 3, .tournament = 3, .epochs = 4}};
}

/// The yardstick: fit the model to the training period as a study would, and forecast from every later week.
double later_rmse(const Task& task, const Settings& settings, const ModelSettings& model, Monitor& monitor) {
  const TaskShape shape = shape_of(task, settings);
  const size_t rows = task.target.series.time.size();
  const Frame frame = Frame::fit(task, {shape.training_rows}, settings.transform);
  const Learner learner = portfolio(model, {}, shape).front();
  const Random random = Random(settings.seed).fork(shape.training_rows);
  const ModelPointer fitted =
      learner.kind->fit(learner, TrainingSet(frame, task, {{shape.training_rows}, shape.leads, random}, monitor));
  const search::HeldOut later(frame, task, {shape.training_rows - 1, rows - shape.leads, rows, shape.leads, rows});
  return std::sqrt(later.mean_squared_error(*fitted, monitor));
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 6) throw std::invalid_argument("usage: bench_search TABLE.f32 COLUMNS LEADS SEED SEARCH");
  const Task task = read_task(arguments[1], std::stoul(arguments[2]));
  // Completed without a search, so that no preset changes how the model is framed and trained. A network that predicted
  // the change could stop early at "no change", and then every winner would score the same.
  const Settings common = complete({.forecast = {.leads = std::stoi(arguments[3])},
                                    .model = {.kind = "lstm", .predict_change = false, .epochs = 16, .members = 1},
                                    .seed = std::stoul(arguments[4])},
                                   task);
  Monitor monitor;
  fmt::print("0 {}\n", later_rmse(task, common, common.model, monitor));
  for (const SearchSettings& size : sizes_of(arguments[5])) {
    Settings settings = common;
    settings.search = size;
    if (size.published()) {
      settings.model.batch = 64;
      settings.model.weight_decay = settings.model.clip = 0;
    }
    const Winner winner = search_model(task, complete(settings, task), {}, monitor);
    fmt::print("{} {}\n", winner.work, later_rmse(task, common, winner.model, monitor));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
