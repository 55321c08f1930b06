#include "report/page_template.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"

namespace eofcast::report {
namespace {

TEST(PageTemplate, TextStaysText) {
  Slots slots("name", "<b a='1'>\"{{other}}\" & Niño");
  slots.set("other", "x");
  EXPECT_EQ(slots.fill("[{{name}}]"), "[&lt;b a=&apos;1&apos;&gt;&quot;{{other}}&quot; &amp; Niño]");
  EXPECT_EQ(slots.fill("[{{{name}}}]{{unset}}"), "[<b a='1'>\"{{other}}\" & Niño]");
}

TEST(PageTemplate, SectionsFollowFlagsAndLists) {
  Slots cells, rows, slots("unit", "K");
  cells.push_back("1");
  cells.push_back("<2");
  rows.push_back(Slots("cells", cells));
  rows.push_back(Slots("unit", "mm"));
  slots.set("rows", rows);
  slots.set("yes", true);
  slots.set("no", false);
  slots.set("row", "{{#cells}}{{.}} {{/cells}}{{^cells}}no {{/cells}}{{unit}};");
  EXPECT_EQ(slots.fill("{{#rows}}{{>row}}{{/rows}}"), "1 &lt;2 K;no mm;");
  EXPECT_EQ(slots.fill("{{#yes}}a{{unit}}{{/yes}}{{^yes}}b{{/yes}}{{#no}}c{{/no}}{{^no}}d{{/no}}"), "aKd");
  EXPECT_THROW(slots.fill("{{#yes}}a{{/no}}"), Error);
  EXPECT_THROW(slots.fill("{{yes"), Error);
}

}  // namespace
}  // namespace eofcast::report
