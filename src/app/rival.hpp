#pragma once

#include <map>
#include <memory>

#include "data/task.hpp"
#include "io/output/forecast_source.hpp"
#include "study/settings.hpp"

namespace eofcast::app {

/// Another model's hindcasts, scored on the same issues and places as ours, and against the same references.
class Rival {
 public:
  /// Refers to the task, and takes completed settings. Throws `DataError` unless the file has every issue and lead.
  Rival(std::string path, const Task& task, const Settings& settings);

  /// Takes each of our own hindcasts.
  void add(const Forecast& ours);
  const std::string& name() const { return name_; }
  Verification finish() const { return scorer_->finish(); }

 private:
  void read_array(const std::vector<size_t>& rows);
  void open_file(const std::vector<size_t>& rows);
  /// Lead x location.
  Matrix<float> forecast_from(size_t row) const;

  std::string path_, name_;
  const Series& record_;
  size_t leads_;
  /// For each row of issue, its place in the array or the file.
  std::map<size_t, size_t> positions_;
  /// The rival's place for each lead, and for each location of the record.
  std::vector<size_t> lead_rows_, columns_;
  Matrix<float> array_;
  std::unique_ptr<io::ForecastSource> file_;
  std::unique_ptr<Scorer> scorer_;
};

}  // namespace eofcast::app
