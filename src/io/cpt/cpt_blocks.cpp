#include "io/cpt/cpt_blocks.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/matrix.hpp"
#include "io/table/words.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

using Cells = std::vector<std::string_view>;

/// Names may have blanks if tabs part them; rows of numbers are often padded with both.
Cells cells_of(std::string_view line, size_t expected) {
  Cells cells = split(line, "\t");
  for (std::string_view& cell : cells) cell = trim(cell);
  std::erase(cells, "");
  return cells.size() == expected ? cells : split(line);
}

class Parser {
 public:
  Parser(const std::string& path, const std::vector<double>& codes) : path_(path), codes_(codes) {}

  std::vector<CptBlock> run(std::string_view text) && {
    for (const std::string_view line : lines_of(text)) {
      ++line_;
      std::string_view content = trim(line);
      if (content.size() > 1 && content.front() == '"' && content.back() == '"')  // as a spreadsheet saves the tags
        content = content.substr(1, content.size() - 2);
      if (content.empty() || content.starts_with("xmlns")) continue;
      const bool tagged = content.starts_with("cpt:") || content.starts_with("cf:");
      if (tagged && content.substr(0, content.find('\t')).find('=') != content.npos) {
        read_tags(content);
      } else if (!blocks_.empty()) {
        read_line(content, tagged, blocks_.back());
      }
    }
    if (blocks_.empty())
      throw DataError("{}: the CPT file has no field; expected a line with cpt:nrow and cpt:ncol", path_);
    check_complete();
    return std::move(blocks_);
  }

 private:
  [[noreturn]] void fail(const std::string& what) const { throw DataError("{}, line {}: {}", path_, line_, what); }

  size_t count(const CptBlock& block, const std::string& tag) const {
    const int value = to_count(block.tag(tag)).value_or(0);
    if (value == 0) fail(fmt::format("expected a count in cpt:{}, found '{}'", tag, excerpt(block.tag(tag))));
    return static_cast<size_t>(value);
  }

  void check_complete() const {
    if (!blocks_.empty() && blocks_.back().rows.size() != count(blocks_.back(), "nrow"))
      fail(fmt::format("the block of line {} promises {} rows and has {}; the file is truncated or damaged",
                       blocks_.back().line, blocks_.back().tag("nrow"), blocks_.back().rows.size()));
  }

  void read_tags(std::string_view line) {
    std::map<std::string, std::string> own;
    for (const std::string_view item : split(line, ",")) {
      const size_t equals = item.find('='), name = item.substr(0, equals).find(':') + 1;
      if (equals != item.npos) own[std::string(trim(item.substr(name, equals - name)))] = trim(item.substr(equals + 1));
    }
    if (blocks_.empty() && !own.contains("nrow") && !own.contains("field")) return;  // nfields, ncats and the like
    check_complete();
    if (!blocks_.empty()) own.insert(blocks_.back().tags.begin(), blocks_.back().tags.end());
    blocks_.push_back({line_, std::move(own)});
  }

  double number(std::string_view cell) const {
    const auto value = to_number(cell);
    if (!value && !means_missing(cell)) fail(fmt::format("expected a number, found '{}'", excerpt(cell)));
    return value && std::abs(*value) < 1e30 ? *value : missing_value;
  }

  void read_line(std::string_view line, bool tagged, CptBlock& block) const {
    const size_t width = count(block, "ncol");
    const bool header = block.columns.empty() && !line.starts_with("cpt:X") && !line.starts_with("cpt:Y");
    Cells cells = cells_of(line, header && !tagged ? width : width + 1);
    if (tagged && !header && cells[0] == "cpt:Name") {
      for (size_t at = line.find('\t'); at != line.npos; at = line.find('\t', at + 1))
        block.names.emplace_back(trim(line.substr(at + 1, line.find('\t', at + 1) - at - 1)));
      block.names.resize(width);
    }
    if (tagged && !header && cells[0] != "cpt:X" && cells[0] != "cpt:Y") return;
    if (header && cells.size() == width + 1) cells.erase(cells.begin());
    if (cells.size() != width + !header)
      fail(fmt::format("expected {} cells, as cpt:ncol says, found {}; the file is truncated or damaged",
                       width + !header, cells.size()));
    if (header) {
      block.columns.assign(cells.begin(), cells.end());
    } else if (tagged) {
      std::vector<double>& positions = cells[0] == "cpt:X" ? block.longitude : block.latitude;
      positions.clear();
      for (size_t i = 1; i <= width; ++i) positions.push_back(number(cells[i]));
    } else {
      block.rows.emplace_back(cells[0]);
      const double code = to_number(block.tag("missing")).value_or(missing_value);
      for (size_t i = 1; i <= width; ++i) {
        const double value = number(cells[i]);
        const bool absent = std::abs(value - code) <= 1e-6 * std::abs(code) || std::ranges::count(codes_, value) > 0;
        block.values.push_back(absent ? missing_value : static_cast<float>(value));
      }
    }
  }

  const std::string& path_;
  const std::vector<double>& codes_;
  size_t line_ = 0;
  std::vector<CptBlock> blocks_;
};

}  // namespace

std::vector<CptBlock> parse_blocks(std::string_view text, const std::string& path, const std::vector<double>& codes) {
  return Parser(path, codes).run(text);
}

}  // namespace eofcast::io
