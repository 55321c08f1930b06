#include "study/search/held_out.hpp"

#include <algorithm>

namespace eofcast::search {

HeldOut::HeldOut(const Frame& frame, const Task& task, const Options& options)
    : frame_(frame),
      task_(task),
      known_(Past(task.target.series, options.known_rows), frame.climate),
      leads_(options.leads) {
  const size_t span = options.end_issue - options.first_issue, count = std::min(span, options.most_issues);
  for (size_t i = 0; i < count; ++i) {
    const size_t row = options.first_issue + i * span / count;
    const TimeAxis& time = task.target.series.time;
    if (time.trajectory_end(row) < std::min(time.size(), row + leads_ + 1)) continue;
    const Matrix<float> observed = observed_after(row);
    if (has_value(observed.flat())) rows_.push_back(row);
  }
}

Matrix<float> HeldOut::observed_after(size_t row) const {
  Matrix<float> observed(leads_, frame_.places());
  known_.read_observed(row + 1, 0, observed);
  return observed;
}

HeldOut::Errors HeldOut::errors(const Model& model, Monitor& monitor) const {
  HistoryStream stream(frame_, task_, model.lookback());
  double all_squares = 0, roots = 0, all_area = 0;
  for (const size_t row : rows_) {
    monitor.check();
    const Matrix<float> forecast = model.forecast(frame_, stream.at(row, leads_)), observed = observed_after(row);
    double squares = 0, area = 0;
    for (size_t lead = 0; lead < leads_; ++lead) {
      for (size_t place = 0; place < frame_.places(); ++place) {
        if (std::isnan(observed(lead, place))) continue;
        const double error = forecast(lead, place) - observed(lead, place);
        squares += frame_.space.weight[place] * error * error;
        area += frame_.space.weight[place];
      }
    }
    all_squares += squares;
    roots += std::sqrt(squares * area);
    all_area += area;
  }
  return {all_squares / all_area, std::pow(roots / all_area, 2)};
}

}  // namespace eofcast::search
