// Colour scales and their legends. All are safe for the common kinds of colour blindness.

/** Okabe and Ito's colours. */
const hues = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1b2733", "#8a8f94"];
const colours = { model: hues[0], climatology: hues[4], persistence: hues[3], observed: look.ink };

const palettes = {
  anomaly: { diverging: true, ramp: (t) => d3.interpolateRdBu(1 - t) },
  wetness: { diverging: true, ramp: d3.interpolateBrBG },
  dryness: { diverging: true, ramp: (t) => d3.interpolateBrBG(1 - t) },
  skill: { diverging: true, ramp: d3.interpolatePRGn },
  value: { ramp: d3.interpolateViridis },
  rain: { ramp: d3.interpolateYlGnBu },
  error: { ramp: d3.interpolateYlOrBr },
  chance: { ramp: d3.interpolatePuBu, extent: [0, 1] },
  warning: { ramp: d3.interpolateYlOrRd, extent: [0, 1] },
};

/** As on WMO's maps: warm colours for dry or warm, and cool ones for wet or cold. */
const outerRamps = {
  wetness: [d3.interpolateOranges, d3.interpolateGnBu],
  dryness: [d3.interpolateGnBu, d3.interpolateOranges],
  anomaly: [d3.interpolateBlues, d3.interpolateOrRd],
}[report.palette];

const categories = [
  { key: "below", ramp: outerRamps[0] },
  { key: "normal", ramp: (t) => d3.interpolateGreys(0.36 + 0.45 * t) },
  { key: "above", ramp: outerRamps[1] },
].map((category, i) => ({ ...category, name: report.categories[i], colour: i === 1 ? hues[7] : category.ramp(0.75) }));

/** In place of a colour: white with diagonal lines. */
const hatched = "hatched";

/** A row of swatches {name, colour}, centred, on as many lines as it needs. Returns its height. */
function swatchKey(parent, width, entries) {
  const lines = [[]], length = ({ name }) => 34 + textWidth(name);
  for (const entry of entries) {
    if (d3.sum(lines.at(-1), length) + length(entry) > width + 12) lines.push([]);
    lines.at(-1).push(entry);
  }
  lines.forEach((line, row) => {
    let x = (width + 12 - d3.sum(line, length)) / 2;
    for (const entry of line) {
      const item = shifted(parent, x, 19 * row).attr("class", "legend");
      add(item, "rect", { width: 16, height: 12, fill: entry.colour === hatched ? "#fff" : entry.colour, stroke: "#7b8791", "stroke-width": 0.6 });
      if (entry.colour === hatched) add(item, "path", { d: "M0,5L5,0M0,11L11,0M5,12L16,1M11,12L16,7", stroke: look.hatch });
      add(item, "text", { x: 22, y: 10.5 }).text(entry.name);
      x += length(entry);
    }
  });
  return 19 * lines.length;
}

/** Bands of colour over all but the most extreme values. A diverging palette is symmetric about its centre. */
function colourScale(values, { palette, centre = 0 }) {
  const { diverging, ramp, extent } = palettes[palette];
  const sorted = Float64Array.from(values).filter(known).sort();
  let [low, high] = extent ?? [Math.floor, Math.ceil].map((round, i) => sorted[round((sorted.length - 1) * (i ? 0.995 : 0.005))] ?? 0);
  if (diverging) {
    // Skill has no floor, and its worst values would wash out the rest.
    const reach = Math.max(high - centre, palette === "skill" ? Math.min(centre - low, 0.25) : centre - low);
    // A percent of normal is never negative.
    const shown = Math.min(reach, centre === 100 ? centre : Infinity);
    [low, high] = [-shown || -1, shown || 1];
  }
  if (low === high) high = low + (Math.abs(low) || 1);
  const count = diverging ? 16 : 12;
  const edges = d3.scaleLinear().domain([low, high]).nice(count).ticks(count).map((edge) => edge + (diverging ? centre : 0));
  // The darkest ends would hide the coastlines.
  const inset = diverging ? 0.05 : 0;
  const bands = d3.range(edges.length - 1).map((i) => ramp(inset + ((1 - 2 * inset) * (i + 0.5)) / (edges.length - 1)));
  const slack = 1e-9 * (edges[1] - edges[0]);
  const scale = d3.scaleThreshold().domain(edges.slice(1, -1)).range(bands);
  return Object.assign(scale, { edges, under: sorted[0] < edges[0] - slack, over: sorted.at(-1) > edges.at(-1) + slack });
}

/** A colour bar, with a point at an end that values go past. Returns its height. */
function colourBar(parent, width, scale, label) {
  const length = Math.min(width - 50, 460), thickness = 11;
  const { edges } = scale, bands = scale.range();
  const x = d3.scaleLinear().domain([edges[0], edges.at(-1)]).range([0, length]);
  const bar = shifted(parent, (width - length) / 2, 0).attr("class", "colour-bar");
  bands.forEach((fill, i) => add(bar, "rect", { x: x(edges[i]), width: length / bands.length + 0.3, height: thickness, fill }));
  const point = (at, way, fill) => add(bar, "path", { d: `M${at},0l${10 * way},${thickness / 2}L${at},${thickness}Z`, fill });
  if (scale.under) point(0, -1, bands[0]);
  if (scale.over) point(length, 1, bands.at(-1));
  const format = (edge) => d3.format(".6~g")(Math.abs(edge) < 1e-6 * (edges[1] - edges[0]) ? 0 : edge).replace(/^-/, "−");
  const every = Math.ceil((d3.max(edges, (edge) => textWidth(format(edge), 11)) + 8) / (length / bands.length));
  const ticks = edges.filter((_, i) => (i - Math.floor(bands.length / 2)) % every === 0);
  drawAxis(shifted(bar, 0, thickness), d3.axisBottom(x).tickValues(ticks).tickFormat(format));
  add(bar, "text", { x: length / 2, y: 44, "text-anchor": "middle" }).text(shorten(label, width));
  return 50;
}

/** Colours for the likeliest tercile, deeper as its chance grows, and white where none reaches 40%. */
const tercileKey = {
  steps: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
  shade: (category, step) => categories[category].ramp(0.25 + 0.125 * step),
  colour(chances) {
    const best = chances.indexOf(Math.max(...chances));
    const step = d3.bisectRight(this.steps, chances[best]) - 1;
    return step < 0 ? "#ffffff" : this.shade(best, step);
  },
  /** `others` are swatches for what is not a category. */
  legend(parent, width, others) {
    const slot = Math.min(width / 3, 160), cell = (slot - 16) / this.steps.length;
    categories.forEach(({ name }, category) => {
      const bar = shifted(parent, width / 2 + (category - 1.5) * slot + 8, 0).attr("class", "colour-bar");
      this.steps.forEach((_, i) => add(bar, "rect", { x: i * cell, width: cell, height: 11, fill: this.shade(category, i) }));
      const x = d3.scaleLinear().domain([0.4, 1]).range([0, slot - 16]);
      drawAxis(shifted(bar, 0, 11), d3.axisBottom(x).tickValues([0.4, 0.6, 0.8]).tickFormat((chance) => Math.round(100 * chance)));
      add(bar, "text", { x: (slot - 16) / 2, y: 44, "text-anchor": "middle" }).text(textWidth(name) < slot ? name : name.split(" ")[0]);
    });
    add(parent, "text", { x: width / 2, y: 62, "text-anchor": "middle", fill: look.muted }).text(`Chance (%)${others ? "" : "; white is under 40"}`);
    return others ? 72 + swatchKey(shifted(parent, 0, 72), width, others) : 68;
  },
};
