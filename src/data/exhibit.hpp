#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/matrix.hpp"
#include "data/space.hpp"

namespace eofcast {

struct Curve {
  enum class Style { line, dashed, points };
  std::string name;
  std::vector<double> x, y;
  /// An optional band around y.
  std::vector<double> lower = {}, upper = {};
  Style style = Style::line;
};

struct Chart {
  std::string x_label, y_label;
  std::vector<Curve> curves;
  bool logarithmic_y = false;
};

/// Charts of which the reader picks one by name.
struct ChartSet {
  std::vector<std::string> names;
  std::vector<Chart> charts;
};

/// A box for each group of values, with lines through the medians and the least values.
struct BoxPlot {
  std::string x_label, y_label;
  std::vector<std::vector<double>> groups;
  bool logarithmic_y = false;
};

/// Fields on one space and one colour scale, which the reader steps through.
struct Maps {
  Space space;
  std::string units;
  std::vector<std::string> names;
  Matrix<float> frames;  ///< name x location
  bool centred_on_zero = false;
  std::vector<Region> outlines = {};
};

struct Table {
  using Cell = std::variant<std::string, double>;
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;
};

/// Something that a method shows of itself in the report. It holds the numbers; the report decides the looks.
struct Exhibit {
  std::string title;
  /// Plain text. An exhibit with no content is a paragraph.
  std::string caption;
  std::variant<std::monostate, Chart, ChartSet, BoxPlot, Maps, Table> content = {};
};

}  // namespace eofcast
