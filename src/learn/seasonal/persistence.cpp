#include <algorithm>
#include <numeric>

#include "learn/seasonal/model.hpp"

namespace eofcast::seasonal {
namespace {

/// A share of last year's anomaly at each location.
class Persistence final : public Model {
 public:
  explicit Persistence(std::vector<double> shares) : shares_(std::move(shares)) {}

  std::vector<double> predict(const Fold& /*fold*/, const Query& query) const override {
    require_intact(shares_.size() == query.previous.size());
    std::vector<double> anomalies(shares_.size());
    std::ranges::transform(shares_, query.previous, anomalies.begin(), std::multiplies());
    return anomalies;
  }

  Archive save() const override {
    Archive archive;
    archive.put("shares", shares_);
    return archive;
  }

 private:
  std::vector<double> shares_;
};

/// Each location's correlation from one year to the next. A few dozen years tell it poorly, so it is averaged with
/// that of the whole target.
std::vector<double> damping(const Fold& fold) {
  const Matrix<float>& values = fold.target.values;
  std::vector<double> products(values.columns()), squares(values.columns());
  for (size_t year = 0; year < fold.size(); ++year) {
    const bool follows = year > 0 && fold.years[year] == fold.years[year - 1] + 1;
    for (size_t c = 0; c < values.columns(); ++c) {
      squares[c] += static_cast<double>(values(year, c)) * values(year, c);
      if (follows) products[c] += static_cast<double>(values(year, c)) * values(year - 1, c);
    }
  }
  const double overall = std::accumulate(products.begin(), products.end(), 0.0) / fold.size();
  for (size_t c = 0; c < products.size(); ++c)
    products[c] = squares[c] > 0 ? std::clamp((products[c] / squares[c] + overall) / 2, 0.0, 1.0) : 0;
  return products;
}

}  // namespace

ModelPointer fit_persistence(const std::string& kind, const Training& training, const Lesson& /*lesson*/) {
  if (kind == "damped-persistence") return std::make_shared<Persistence>(damping(training.fold));
  return std::make_shared<Persistence>(
      std::vector<double>(training.fold.coverage.size(), kind == "persistence" ? 1 : 0));
}

ModelPointer load_persistence(const Archive& archive) {
  return std::make_shared<Persistence>(archive.get<std::vector<double>>("shares"));
}

}  // namespace eofcast::seasonal
