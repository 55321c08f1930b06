// What `auto` makes of records that follow laws, and of those that do not.

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/parallel.hpp"
#include "learn/modal_shifts.hpp"
#include "learn/network_model.hpp"
#include "learn/portfolio.hpp"
#include "study/phase_drift.hpp"
#include "study/plan.hpp"
#include "study/search/held_out.hpp"

namespace eofcast {
namespace {

Task snapshots_of(Matrix<float> values, const std::vector<size_t>& lengths = {}) {
  return {.target = {"target",
                     {{"u"},
                      TimeAxis::of_trajectories(lengths.empty() ? std::vector{values.rows()} : lengths),
                      Space::of_points({values.columns()}),
                      std::move(values)}}};
}

/// Hénon's map, which is chaotic and quadratic.
Task henon() {
  Matrix<float> values(700, 2);
  for (size_t row = 1; row < values.rows(); ++row) {
    values(row, 0) = 1 - 1.4F * values(row - 1, 0) * values(row - 1, 0) + 0.3F * values(row - 1, 1);
    values(row, 1) = values(row - 1, 0);
  }
  return snapshots_of(std::move(values));
}

/// Waves of a few lengths with random phases, times an envelope.
Matrix<float> waves(size_t rows, size_t points, const std::function<double(size_t)>& envelope) {
  Matrix<float> values(rows, points);
  Random random(1);
  for (size_t row = 0; row < rows; ++row) {
    for (const double cycles : {1, 2}) {
      const double phase = random.uniform(0, 2 * std::numbers::pi), size = random.normal();
      for (size_t point = 0; point < points; ++point)
        values(row, point) += static_cast<float>(envelope(point) * size *
                                                 std::sin(phase + 2 * std::numbers::pi * cycles * point / points));
    }
  }
  return values;
}

struct Fitted {
  Fitted(Task record, const ModelSettings& model, size_t rows = 600)
      : task(std::move(record)), frame(Frame::fit(task, {rows}, {})), training(frame, task, {{rows}, 3}, monitor) {
    Settings settings{.forecast = {.leads = 3}, .hindcast = {task.target.series.time.label(rows - 1)}};
    for (const Learner& part : portfolio(model, {}, shape_of(task, settings)))
      if (part.kind->is(ModelKind::network) && part.settings.space == "modes") learner = part;
  }

  std::shared_ptr<const NetworkModel> fit() const {
    return std::dynamic_pointer_cast<const NetworkModel>(learner.kind->fit(learner, training));
  }
  double later_rmse(const Model& model) {
    const size_t rows = task.target.series.time.size();
    return std::sqrt(
        search::HeldOut(frame, task, {training.rows(), rows - 3, 100, 3, rows}).errors(model, monitor).mean_square);
  }

  Task task;
  Monitor monitor;
  Frame frame;
  TrainingSet training;
  Learner learner;
};

const ModelSettings small{.layers = 2, .units = 16, .epochs = 400};

TEST(Dynamics, AutoTrainsOnWhereThatPaysWithTheSameBitsOnAnyThreads) {
  Fitted chaos(henon(), small);
  const auto model = chaos.fit();
  EXPECT_NE(model->description().find("run on its own output"), std::string::npos);
  // Climatology scores 0.72.
  EXPECT_LT(chaos.later_rmse(*model), 0.03);
  with_threads(1, [&] { EXPECT_EQ(chaos.fit()->members.back().parameters, model->members.back().parameters); });

  // An update finds another mean.
  chaos.frame.climate.climatology.shift(std::vector{0.3F, -0.2F});
  const ModelPointer stored = load_network_model(model->save());
  EXPECT_LT(chaos.later_rmse(*stored), 0.03);
  EXPECT_LT(chaos.later_rmse(*stored->trained_on(chaos.training)), 0.03);
}

TEST(Dynamics, ADatedRecordIsNoticedToo) {
  Task task = henon();
  task.target.series.time = TimeAxis::regular({2000}, {.seconds = seconds_per_day}, 700);
  task.target.series.space = Space::of_stations({"x", "y"});
  Fitted chaos(std::move(task), {.inputs = {"none"}, .units = 32, .members = 1});
  EXPECT_LT(chaos.later_rmse(*chaos.fit()), 0.1);
}

TEST(Dynamics, NoiseGetsNoMoreThanATrial) {
  Fitted noise(snapshots_of(waves(700, 6, [](size_t) { return 1; })), small);
  EXPECT_EQ(noise.fit()->description().find("run on its own output"), std::string::npos);
}

TEST(Dynamics, ARolloutIsTheForecastThatTheModelWouldIssue) {
  Task task = henon();
  task.predictors = {snapshots_of(waves(700, 2, [](size_t) { return 1; })).target};
  Fitted chaos(std::move(task), {.kind = "mlp",
                                 .window = 3,
                                 .strategy = "recursive",
                                 .after_regression = true,
                                 .units = 8,
                                 .epochs = 3,
                                 .members = 1});
  const auto model = chaos.fit();
  const NetworkTrainer trainer(model->framing, chaos.training, model->regression);
  const double unit = model->framing.target_scaler().scale(0);
  const search::HeldOut one(chaos.frame, chaos.task, {400, 401, 1, 3, 700});
  const double issued = one.errors(*model, chaos.monitor).mean_square;
  EXPECT_NEAR(unit * unit * trainer.loss(model->members.front(), {400}, 3), issued, 1e-3 * issued);
}

TEST(Dynamics, TheTypicalErrorIsTheMeanOfEachForecastsOwn) {
  Fitted chaos(henon(), {.kind = "mlp", .units = 8, .epochs = 1, .members = 1});
  const auto model = chaos.fit();
  const auto errors = [&](size_t first, size_t count) {
    return search::HeldOut(chaos.frame, chaos.task, {first, first + count, count, 3, 700})
        .errors(*model, chaos.monitor);
  };
  const double one = errors(610, 1).mean_square, other = errors(611, 1).mean_square;
  const search::HeldOut::Errors both = errors(610, 2);
  EXPECT_NEAR(both.mean_square, (one + other) / 2, 1e-6);
  EXPECT_NEAR(std::sqrt(both.typical_square), (std::sqrt(one) + std::sqrt(other)) / 2, 1e-6);
  EXPECT_LT(both.typical_square, both.mean_square);
}

TEST(Dynamics, OnlyAnEvenRingIsPeriodic) {
  const auto axes = [](const std::function<double(size_t)>& envelope) {
    return periodic_axes(Fitted(snapshots_of(waves(700, 16, envelope)), {}).training);
  };
  EXPECT_EQ(axes([](size_t) { return 1; }), std::vector<size_t>{0});
  EXPECT_TRUE(axes([](size_t point) { return std::sin(0.2 * static_cast<double>(point)); }).empty());
  // Half a ring has an even variance, but its ends do not meet.
  const Matrix<float> ring = waves(700, 32, [](size_t) { return 1; });
  EXPECT_TRUE(periodic_axes(Fitted(snapshots_of(Matrix<float>::copy_of(ring.view().column_range(0, 16))), {}).training)
                  .empty());
}

TEST(Dynamics, EachShiftIsTheFieldMovedAlongTheRing) {
  const Fitted ring(snapshots_of(waves(700, 16, [](size_t) { return 1; })), {});
  const ModalBasis basis = ModalBasis::fit(ring.learner, ring.training);
  const ModalShifts shifts(basis, ring.frame, {0});
  const auto field = ring.task.target.series.values.row(5);
  std::set<size_t> found;
  for (size_t shift = 0; shift < shifts.size(); ++shift) {
    const Matrix<float> moved =
        basis.pod().decode(shifts.apply(shift, basis.track(ring.training).view().row_range(5, 1)));
    for (size_t by = 0; by < 16; ++by) {
      double error = 0;
      for (size_t point = 0; point < 16; ++point)
        error += std::abs(moved(0, point) + ring.frame.climate.climatology.mean()[point] - field[(point + by) % 16]);
      if (error < 1e-3) found.insert(by);
    }
  }
  EXPECT_EQ(found.size(), 16U);
}

TEST(PhaseDrift, ARunThatIsTooFastGetsEverFurtherAhead) {
  std::vector<double> truth(1000), run(1000), noise(1000);
  Random random(1);
  for (size_t step = 0; step < truth.size(); ++step) {
    truth[step] = std::sin(2 * std::numbers::pi * step / 52.2);
    run[step] = 0.5 * std::sin(2 * std::numbers::pi * 1.08 * step / 52.2);
    noise[step] = random.normal();
  }
  const PhaseDrift drift = phase_drift(truth, run).value_or(PhaseDrift{});
  ASSERT_NEAR(drift.period, 52.2, 0.5);
  // More than a whole period by the end.
  EXPECT_NEAR(drift.lead.back(), 0.08 * drift.steps.back(), 1.5);
  EXPECT_FALSE(phase_drift(noise, run));
}

}  // namespace
}  // namespace eofcast
