#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/cpt_files.hpp"
#include "app/operate.hpp"
#include "app/publication.hpp"
#include "io/output/forecast_table.hpp"
#include "transform/areas.hpp"

namespace eofcast::app {

/// The files that `forecast` writes. All are drafted before any takes the place of an older one.
class ForecastOutputs {
 public:
  /// Throws `UsageError` for a name whose suffix promises another format.
  static void check_names(const Products& products);

  /// Refers to its arguments. None of `inputs` may be overwritten.
  ForecastOutputs(const Products& products, const io::ForecastLayout& layout, const Publication& publication,
                  std::vector<std::string> inputs);

  void add(const Forecast& forecast);
  /// The page is of the last forecast added, and has the cautions at its top.
  void commit(const Task& task, const Verification& skill, const std::vector<std::string>& notes,
              std::vector<std::string> cautions);

  size_t issues() const { return issues_; }
  const Forecast& last() const { return last_; }
  /// As the user knows them.
  std::vector<std::string> names() const;

 private:
  const io::Destination& draft(const std::string& path);
  void add_areas(const Forecast& forecast);

  const Products& products_;
  const io::ForecastLayout& layout_;
  const Publication& publication_;
  std::vector<std::string> inputs_;
  std::list<io::Replacement> files_;
  std::list<io::ForecastWriter> writers_;
  std::list<io::ForecastTable> tables_;
  std::optional<io::ForecastTable> area_table_;
  std::vector<Area> areas_;
  std::vector<std::string> rasters_, cpt_paths_;
  CptFiles cpt_;
  size_t issues_ = 0;
  Forecast last_;
};

}  // namespace eofcast::app
