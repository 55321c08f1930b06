#pragma once

/// The files of page/, D3 and the coastlines, compiled in by tools/embed.cmake.
namespace eofcast::report {

extern const char* const page_template;
/// The end of the body of every page.
extern const char* const script_elements;
extern const char* const page_style;
extern const char* const page_script;
/// Each of these two scripts follows `page_script`.
extern const char* const report_script;
extern const char* const bulletin_script;
extern const char* const bulletin_template;
extern const char* const bulletin_style;
extern const char* const borders;
extern const char* const notices;
extern const char* const d3_script;
extern const char* const coastlines;

}  // namespace eofcast::report
