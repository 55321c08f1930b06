// Lays out the page. Each figure draws itself once it has a width.

drawHeadline(d3.select("#headline"));
if (report.forecast) drawForecast(d3.select("#forecast .figures"), report.forecast);
drawEvidence(d3.select("#evidence .figures"));
for (const exhibit of report.exhibits) exhibitKinds[exhibit.kind](d3.select("#method .figures"), exhibit);
for (const section of document.querySelectorAll(".figures")) fillRows(d3.select(section));
