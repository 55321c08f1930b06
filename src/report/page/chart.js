// Charts with axes. Each function draws into a group of a given width, and returns the height that it took.

const dashes = { dashed: "6 4", dotted: "2 3" };

const formatTick = d3.format(".7~g");

function drawAxis(group, axis) {
  group.call(axis.tickSizeInner(4).tickSizeOuter(0)).attr("font-family", null).attr("font-size", 11).attr("color", null);
  group.selectAll("path, line").attr("stroke", "#9aa5af");
  group.selectAll("text").attr("fill", look.muted).text(function () { return this.textContent.replace(/^-/, "−"); });
}

/** Entries are {name, colour, style}; the style is that of a series, "band" or "bar". */
function drawLegend(parent, width, entries) {
  let x = 0, y = 0;
  const named = entries.filter((entry) => entry.name);
  for (const { name, colour, style } of named) {
    const label = shorten(name, width - 30), length = 26 + textWidth(label);
    if (x > 0 && x + length > width) [x, y] = [0, y + 18];
    const item = shifted(parent, x, y + 8).attr("class", "legend");
    if (style === "points") add(item, "circle", { cx: 10, r: 3.5, fill: colour });
    else if (style === "band" || style === "bar")
      add(item, "rect", { y: -5, width: 20, height: 10, fill: colour, opacity: style === "band" ? 0.22 : 1 });
    else add(item, "line", { x2: 20, stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes[style] });
    add(item, "text", { x: 25, y: 4 }).text(label);
    x += length + 14;
  }
  return named.length > 0 ? y + 24 : 0;
}

/** The extent of the values, opened up if they are all the same. */
function spanOf(values, logarithmic = false) {
  const [low = 1, high = 1] = d3.extent(values.filter((value) => known(value) && (!logarithmic || value > 0)));
  const pad = Math.abs(low) / 2 || 1;
  return low < high ? [low, high] : [low - pad, high + pad];
}

/** Round dates, or the data's own `stamps` where round dates would come closer than its steps; and their pattern. */
function timeTicks(scale, count, stamps) {
  const dates = scale.ticks(count), whole = (interval) => dates.every((date) => +interval(date) === +date);
  const patterns = { year: "%Y", month: "%b %Y", day: "%-d %b", hour: "%-d %b %Hh" }, units = Object.keys(patterns);
  const unit = whole(d3.utcYear) ? "year" : whole(d3.utcMonth) ? "month" : whole(d3.utcDay) ? "day" : "hour";
  if (units.indexOf(unit) <= units.indexOf(report.timeUnit)) return [dates, patterns[unit]];
  return [[...new Set(stamps)].sort(d3.ascending).map((seconds) => new Date(1000 * seconds)), patterns[report.timeUnit]];
}

function horizontalAxis(scale, { time, stamps, integer, ticks, format }) {
  const count = Math.max(3, Math.abs(scale.range()[1] - scale.range()[0]) / 80);
  const axis = d3.axisBottom(scale);
  if (ticks) return axis.tickValues(ticks).tickFormat(format);
  if (integer) return axis.tickValues(scale.ticks(count).filter(Number.isInteger)).tickFormat(d3.format("d"));
  if (!time) return axis.ticks(count).tickFormat(formatTick);
  const [dates, pattern] = timeTicks(scale, count, stamps);
  const label = d3.utcFormat(pattern), spaced = [];
  for (const date of dates)
    if (spaced.length === 0 || scale(date) - scale(spaced.at(-1)) > textWidth(label(date), 11) + 14) spaced.push(date);
  return axis.tickValues(spaced).tickFormat(label);
}

/** Legend, axes and grid lines. `across` and `up` each have a label and a domain. Times are in seconds. */
function drawFrame(parent, width, { across, up, legend = [], height = Math.min(280, Math.max(190, width * 0.45)) }) {
  const top = drawLegend(parent, width, legend) + 8;
  // Over less than a decade, a logarithmic axis has next to no ticks and shows nothing more.
  const logarithmic = up.logarithmic && up.domain[1] > 10 * up.domain[0];
  const y = (logarithmic ? d3.scaleLog() : d3.scaleLinear()).domain(up.domain).range([height, 0]);
  if (!logarithmic && !up.exact) y.nice();
  const count = height / 45;
  const ticks = up.ticks ?? y.ticks(count);
  const format = up.format ?? (logarithmic ? y.tickFormat(count, "~g") : formatTick);
  const left = 30 + d3.max([8, ...ticks.map((tick) => textWidth(format(tick), 11))]), inner = width - left - 22;
  if (across.time && report.timeUnit === "step") across = { label: "Step", ...across, time: false, integer: true };
  const scale = (across.time ? d3.scaleUtc() : d3.scaleLinear()).range([0, inner]);
  const unit = across.time ? 1000 : 1;
  scale.domain(across.domain.map((end) => end * unit));
  const plot = shifted(parent, left, top);
  for (const tick of ticks.filter(format)) add(plot, "line", { x2: inner, y1: y(tick), y2: y(tick), stroke: look.grid });
  drawAxis(plot.append("g"), d3.axisLeft(y).tickValues(ticks).tickFormat(format));
  drawAxis(shifted(plot, 0, height), horizontalAxis(scale, across));
  const label = (text, room, place) => add(plot, "text", { ...place, "text-anchor": "middle" }).text(shorten(text ?? "", room));
  label(across.label, inner, { x: inner / 2, y: height + 36 });
  label(up.label, height + 30, { transform: `translate(${12 - left},${height / 2}) rotate(-90)` });
  return { plot, x: (value) => scale(value * unit), y, inner, height: top + height + (across.label ? 42 : 24) };
}

/** The first `bare` points get no mark. */
function drawSeries({ plot, x, y }, { x: xs, y: ys, lower = [], upper = [], colour, style, marks, weight = 2, bare = 0 }) {
  const indexes = d3.range(xs.length), at = (i) => x(xs[i]);
  const shown = (values) => (i) => known(xs[i]) && known(values[i]) && known(y(values[i]));
  const banded = (i) => shown(lower)(i) && shown(upper)(i);
  if (style === "points") {
    for (const i of indexes.filter(banded))
      add(plot, "rect", { x: at(i) - 5, width: 10, y: y(upper[i]), height: Math.abs(y(lower[i]) - y(upper[i])), fill: colour, opacity: 0.25 });
  } else {
    const band = d3.area().defined(banded).x(at).y0((i) => y(lower[i])).y1((i) => y(upper[i]));
    add(plot, "path", { d: band(indexes), fill: colour, opacity: 0.18 });
    add(plot, "path", { class: "series", d: d3.line().defined(shown(ys)).x(at).y((i) => y(ys[i]))(indexes), fill: "none",
      stroke: colour, "stroke-width": xs.length > 150 ? 1.1 : weight, "stroke-dasharray": dashes[style], "stroke-linejoin": "round" });
  }
  // A value with no neighbour would not show as a line.
  const dotted = (i) => style === "points" || (marks && xs.length <= 40) || !(shown(ys)(i - 1) || shown(ys)(i + 1));
  for (const i of indexes.slice(bare).filter(shown(ys)).filter(dotted))
    add(plot, "circle", { cx: at(i), cy: y(ys[i]), r: style === "points" && xs.length < 150 ? 3.5 : 2.4, fill: colour });
}

function drawRule({ plot, y, inner }, value) {
  add(plot, "line", { x2: inner, y1: y(value), y2: y(value), stroke: look.muted });
}

/** Series are {name, x, y, lower, upper, band, colour, style}, where `band` names the interval in the legend. */
function lineChart(parent, width, { across, up, series, rule, height }) {
  const values = series.flatMap(({ y, lower = [], upper = [] }) => [...y, ...lower, ...upper]);
  const stamps = series.flatMap((one) => one.x), [first, last] = spanOf(stamps), pad = (last - first) * 0.02;
  const bands = series.filter((one) => one.band && one.lower.some(known));
  const frame = drawFrame(parent, width, {
    across: { domain: [first - pad, last + pad], stamps, ...across },
    up: { domain: spanOf([...values, rule], up.logarithmic), ...up },
    legend: [...series, ...bands.map(({ band, colour }) => ({ name: band, colour, style: "band" }))].slice(0, 24),
    height,
  });
  if (known(rule)) drawRule(frame, rule);
  for (const one of series) drawSeries(frame, one);
  return frame.height;
}

/** Bars side by side in equal bins of `across.domain`. Series are {name, y, colour}. */
function histogram(parent, width, { across, up, series, rule, height }) {
  const frame = drawFrame(parent, width, {
    across,
    up: { domain: spanOf([0, rule, ...series.flatMap((one) => one.y)]), ...up },
    legend: series.map((one) => ({ ...one, style: "bar" })),
    height,
  });
  series.forEach(({ y, colour }, place) => y.forEach((value, bin) => {
    const slot = frame.inner / y.length, thickness = (0.86 * slot) / series.length, top = frame.y(value ?? 0);
    add(frame.plot, "rect", { x: (bin + 0.07) * slot + place * thickness, width: thickness, y: top, height: frame.y(0) - top, fill: colour });
  }));
  if (known(rule)) drawRule(frame, rule);
  return frame.height;
}

/** A bar from `origin` for each of the rows {name, value, lower, upper, colour, text}. */
function barList(parent, width, { rows, label, origin = 0 }) {
  const pitch = rows.length > 24 ? 13 : rows.length > 3 ? 28 : 64, height = pitch * rows.length;
  const left = Math.min(width * 0.38, d3.max(rows, (row) => textWidth(row.name, 11))) + 10;
  const right = d3.max(rows, (row) => textWidth(row.text, 11)) + 12;
  const x = d3.scaleLinear().domain(spanOf([origin, ...rows.flatMap((row) => [row.value, row.lower, row.upper])]))
    .range([left, width - right]).nice();
  const y = d3.scaleBand().domain(d3.range(rows.length)).range([0, height]).padding(rows.length > 3 ? 0.3 : 0.5);
  drawAxis(shifted(parent, left, 0), d3.axisLeft(y).tickFormat((i) => shorten(rows[i].name, left - 9, 11)));
  drawAxis(shifted(parent, 0, height), d3.axisBottom(x).ticks(Math.max(3, (width - left - right) / 70)).tickFormat(formatTick));
  rows.forEach(({ value, lower, upper, colour, text }, i) => {
    const middle = y(i) + y.bandwidth() / 2;
    add(parent, "text", { x: width - 1, y: middle + 4, "text-anchor": "end", "font-size": 11 }).text(text);
    if (known(value))
      add(parent, "rect", { x: x(Math.min(origin, value)), width: Math.abs(x(value) - x(origin)), y: y(i), height: y.bandwidth(),
        fill: colour, stroke: "#9aa5af", "stroke-width": 0.5 });
    if (known(lower))
      add(parent, "path", { d: `M${x(lower)},${middle - 5}v10m0,-5H${x(upper)}m0,-5v10`, stroke: look.ink, fill: "none" });
  });
  add(parent, "line", { x1: x(origin), x2: x(origin), y2: height, stroke: look.muted });
  add(parent, "text", { x: width / 2, y: height + 36, "text-anchor": "middle" }).text(shorten(label, width));
  return height + 42;
}

/** Groups are {x, sorted}. Whiskers reach the least and the greatest value. */
function boxPlot(parent, width, { across, up, groups }) {
  const filled = groups.map(({ x, sorted }) => ({ x, sorted: sorted.filter((value) => !up.logarithmic || value > 0) }))
    .filter(({ sorted }) => sorted.length > 0);
  const through = (name, level, colour) =>
    ({ name, colour, x: filled.map(({ x }) => x), y: filled.map(({ sorted }) => d3.quantile(sorted, level)) });
  const lines = [through("Median", 0.5, hues[0]), through("Best", 0, hues[1])];
  const frame = drawFrame(parent, width, {
    across: { ...across, integer: true, domain: [0.4, (groups.at(-1)?.x ?? 1) + 0.6] },
    up: { ...up, domain: spanOf(filled.flatMap(({ sorted }) => sorted), up.logarithmic) },
    legend: lines,
  });
  const half = Math.min(14, (0.3 * frame.inner) / groups.length);
  for (const { x, sorted } of filled) {
    const [least, low, high, most] = [0, 0.25, 0.75, 1].map((level) => frame.y(d3.quantile(sorted, level)));
    add(frame.plot, "line", { x1: frame.x(x), x2: frame.x(x), y1: least, y2: most, stroke: "#9aa5af" });
    add(frame.plot, "rect", { x: frame.x(x) - half, width: 2 * half, y: high, height: low - high, fill: "#dcebf5", stroke: "#7f96a8" });
  }
  for (const line of lines) drawSeries(frame, line);
  return frame.height;
}

/** A grid of coloured cells: `values[row][column]`. */
function heatMap(parent, width, { rows, columns, values, label, scale, scaleLabel }) {
  const every = Math.ceil((columns.length * 28) / (width - 80));
  const frame = drawFrame(parent, width, {
    across: { label, domain: [-0.5, columns.length - 0.5], ticks: d3.range(0, columns.length, every), format: (i) => columns[i] },
    up: { label: "Start month", domain: [rows.length - 0.5, -0.5], exact: true, ticks: d3.range(rows.length), format: (i) => rows[i] },
    height: Math.max(90, 18 * rows.length),
  });
  const size = { width: frame.x(1) - frame.x(0), height: frame.y(1) - frame.y(0), "shape-rendering": "crispEdges" };
  values.forEach((row, i) => row.forEach((value, j) =>
    add(frame.plot, "rect", { ...size, x: frame.x(j - 0.5), y: frame.y(i - 0.5), fill: known(value) ? scale(value) : look.blank })));
  return frame.height + 6 + colourBar(shifted(parent, 0, frame.height + 6), width, scale, scaleLabel);
}
