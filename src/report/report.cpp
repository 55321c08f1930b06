#include "report/report.hpp"

#include <kainjow/mustache.hpp>

namespace eofcast {

std::string render_report(const ReportInput& input) {
  kainjow::mustache::data page;
  page.set("title", input.title);
  page.set("verdict", input.verification.verdict);
  return kainjow::mustache::mustache("<!doctype html><meta charset=utf-8><h1>{{title}}</h1><p>{{verdict}}</p>")
      .render(page);
}

}  // namespace eofcast
