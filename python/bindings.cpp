#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "app/inputs.hpp"
#include "app/operate.hpp"
#include "app/recipe/variants.hpp"
#include "app/stored_model.hpp"
#include "app/verify.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/inspect.hpp"
#include "io/support_files.hpp"
#include "transform/pod.hpp"

namespace eofcast::python {
namespace {

namespace nb = nanobind;
using Words = std::vector<std::string>;

/// Runs `work` on a thread of its own. This one waits without the GIL, and wakes to let Python see Ctrl-C.
void interruptible(int threads, bool progress, const std::function<void(Monitor&)>& work) {
  std::atomic<bool> stop = false;
  std::future<void> job = std::async(std::launch::async, [&] {
    cli::Terminal terminal(!progress, stop);
    with_threads(threads, [&] { work(terminal); });
  });
  const auto finished = [&] {
    const nb::gil_scoped_release released;
    return job.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!finished()) {
    if (PyErr_CheckSignals() == 0) continue;
    stop = true;
    while (!finished()) continue;
    throw nb::python_error();
  }
  job.get();
}

/// The folder of each outlook that a recipe asks for. Checks all that can be checked without the data.
Words check(const Words& paths, const Words& overrides) {
  const std::vector<app::OutlookRecipe> outlooks = app::outlooks_from_paths(paths, overrides);
  app::variants_of(outlooks.front().recipe);
  Words folders(outlooks.size());
  std::ranges::transform(outlooks, folders.begin(), &app::OutlookRecipe::folder);
  return folders;
}

void run(const Words& paths, const Words& overrides, const std::string& out, bool model_only, bool trust_values,
         int threads, bool progress) {
  interruptible(threads, progress, [&](Monitor& monitor) {
    const std::vector<app::OutlookRecipe> outlooks = app::outlooks_from_paths(paths, overrides);
    app::run(outlooks,
             {out, app::is_recipe_path(paths.front()) ? paths.front() : "", model_only, nullptr, trust_values},
             monitor);
  });
}

void demo(const Words& overrides, const std::string& out, bool simulations, int threads, bool progress) {
  interruptible(threads, progress,
                [&](Monitor& monitor) { app::run(app::demo_recipe(out, overrides, simulations), {out}, monitor); });
}

std::string inspect(const Words& paths, const Words& overrides, int threads, bool progress) {
  std::string json;
  interruptible(threads, progress, [&](Monitor& monitor) {
    json = io::inspection_json(io::inspect(app::recipe_from_paths(paths, overrides).target.source, {}, monitor));
  });
  return json;
}

void forecast(const std::string& model, const Words& data, const Words& overrides, const Words& files,
              const std::string& report, const std::string& areas, const std::string& first, const std::string& last,
              std::optional<int> year, std::optional<double> max_age, bool trust_values, int threads, bool progress) {
  interruptible(threads, progress, [&](Monitor& monitor) {
    app::forecast({model, data, "", overrides, trust_values}, {first, last, max_age, year}, monitor,
                  {files, report, areas});
  });
}

void update(const std::string& model, const Words& data, const Words& overrides, const std::string& out,
            bool trust_values, int threads, bool progress) {
  interruptible(threads, progress, [&](Monitor& monitor) {
    app::update({model, data, out, overrides, trust_values}, monitor);
  });
}

void verify(const std::string& file, const Words& data, const Words& overrides, const std::string& out,
            const std::string& variable, const std::string& climatology, const Words& positions, bool trust_values,
            int threads, bool progress) {
  interruptible(threads, progress, [&](Monitor& monitor) {
    app::verify({file, data, out, variable, overrides, climatology, trust_values, positions}, monitor);
  });
}

std::string stored_recipe(const std::string& model) {
  std::string recipe;
  interruptible(0, false, [&](Monitor&) { recipe = app::StoredModel::load(model).recipe; });
  return recipe;
}

nb::object to_numpy(const Matrix<float>& matrix) {
  using Array = nb::ndarray<nb::numpy, const float>;
  return nb::cast(Array(matrix.data(), {matrix.rows(), matrix.columns()}), nb::rv_policy::copy);
}

nb::tuple pod(const nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>& values,
              const std::vector<double>& weight, size_t modes, double ric, int threads) {
  const View<const float> data(values.data(), values.shape(0), values.shape(1));
  if (weight.size() != data.columns()) throw UsageError("expected {} weights, found {}", data.columns(), weight.size());
  Pod basis;
  Matrix<float> coefficients;
  interruptible(threads, false, [&](Monitor&) {
    basis = Pod::fit(data, weight, {.modes = modes, .ric = ric});
    coefficients = basis.encode(data);
  });
  return nb::make_tuple(to_numpy(basis.modes()), to_numpy(coefficients), basis.singular_values(), basis.ric());
}

void use_support_files(const std::string& units, const std::string& grib, const std::string& certificates) {
  io::support_files() = {units, grib, certificates};
}

void define(nb::module_& module) {
  const nb::exception<Error> error(module, "Error");
  const nb::object bases = nb::make_tuple(error, nb::handle(PyExc_ValueError));
  const nb::exception<UsageError> usage_error(module, "RecipeError", bases);
  const nb::exception<DataError> data_error(module, "DataError", bases);

  module.def("version", app::version);
  module.def("use_support_files", use_support_files);
  module.def("check", check);
  module.def("run", run);
  module.def("demo", demo);
  module.def("inspect", inspect);
  module.def("forecast", forecast, nb::arg("model"), nb::arg("data"), nb::arg("overrides"), nb::arg("files"),
             nb::arg("report"), nb::arg("areas"), nb::arg("first"), nb::arg("last"), nb::arg("year").none(),
             nb::arg("max_age").none(), nb::arg("trust_values"), nb::arg("threads"), nb::arg("progress"));
  module.def("update", update);
  module.def("verify", verify);
  module.def("stored_recipe", stored_recipe);
  module.def("pod", pod);
  // As bytes, since a file's name need not be UTF-8.
  module.def("main", [](const std::vector<nb::bytes>& words) {
    Words arguments;
    for (const nb::bytes& word : words) arguments.emplace_back(word.c_str(), word.size());
    const nb::gil_scoped_release released;
    return cli::run_command_line(arguments);
  });
}

}  // namespace
}  // namespace eofcast::python

NB_MODULE(_core, module) { eofcast::python::define(module); }
