// Fields as maps: cells in an image, under coastlines and axes that stay vectors.

const pixelsPerPoint = 2, tallestMap = report.bulletin ? 540 : 480;

function degreeLabel(degrees, [negative, positive]) {
  const size = Number(Math.abs(degrees).toFixed(3));
  return `${size}°${size === 0 || size === 180 ? "" : degrees < 0 ? negative : positive}`;
}

const longitudeLabel = (longitude) => degreeLabel(eastOf(-180, longitude), "WE");
const latitudeLabel = (latitude) => degreeLabel(latitude, "SN");

function degreeTicks([low, high], count) {
  const least = (high - low) / count;
  const step = least > 10 ? [15, 20, 30, 60, 90].find((round) => round >= least) ?? 120 : d3.tickStep(low, high, count);
  return d3.range(Math.ceil(low / step), Math.floor(high / step) + 1).map((i) => i * step);
}

/** Scales and the location under each pixel, kept for as long as the width stays. */
function layOut(space, width) {
  space.layouts ??= new Map();
  if (space.layouts.has(width)) return space.layouts.get(width);
  if (space.layouts.size > 3) space.layouts.clear();
  const { across, up, fill, project, invert, side } = geometryOf(space), margin = project ? 8 : 50;
  const inner = Math.round(Math.min(width - margin - 16, tallestMap * aspectOf(space))), height = Math.round(inner / aspectOf(space));
  const x = d3.scaleLinear().domain(across).range([0, inner]), y = d3.scaleLinear().domain(up).range([height, 0]);
  const placeAsIs = (...position) => (project?.(...position) ?? position).map((value, axis) => (axis ? y : x)(value));
  const layout = {
    x, y, inner, height, side, placeAsIs,
    left: Math.max(margin, Math.round((width - inner) / 2)),
    place: (longitude, latitude) => placeAsIs(project ? longitude : eastOf(across[0], longitude), latitude),
    locate: (i, j) => invert?.(x.invert(i), y.invert(j)) ?? [x.invert(i), y.invert(j)],
  };
  if (fill) {
    const [columns, rows] = [inner * pixelsPerPoint, height * pixelsPerPoint];
    Object.assign(layout, { columns, rows, pixels: new Int32Array(columns * rows).fill(-1) });
    fill(layout.pixels, columns, rows, x.copy().range([0, columns]), y.copy().range([rows, 0]));
  }
  space.layouts.set(width, layout);
  return layout;
}

function paintCells({ pixels, columns, rows }, fills) {
  const word = (fill) => {
    const { r, g, b } = d3.rgb(fill === hatched ? "#fff" : fill);
    return new Uint32Array(Uint8Array.of(r, g, b, 255).buffer)[0];
  };
  const bytes = new Map([...new Set([look.blank, ...fills])].map((fill) => [fill, word(fill)]));
  const byLocation = Uint32Array.from([look.blank, ...fills], (fill) => bytes.get(fill)), stroke = word(look.hatch);
  const image = new ImageData(columns, rows), words = new Uint32Array(image.data.buffer);
  for (let j = 0, at = 0; j < rows; ++j)
    for (let i = 0; i < columns; ++i, ++at) words[at] = (i + j) % 10 < 2 && fills[pixels[at]] === hatched ? stroke : byLocation[pixels[at] + 1];
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/** The border of a set of locations, traced along the pixels, and the leftmost point of its top. */
function traceOutline({ pixels, columns, inner, height }, outline, size) {
  const member = new Uint8Array(size + 1);
  for (const location of expandRuns(outline.runs)) member[location + 1] = 1;
  const inside = (i, j) => (i >= 0 && j >= 0 && i < inner && j < height ? member[pixels[pixelsPerPoint * (j * columns + i)] + 1] : 0);
  let path = "", corner;
  for (let j = 0; j <= height; ++j)
    for (let i = 0; i <= inner; ++i) {
      const here = inside(i, j);
      if (here !== inside(i, j - 1)) path += `M${i},${j}h1`;
      if (here !== inside(i - 1, j)) path += `M${i},${j}v1`;
      if (here) corner ??= [i, j];
    }
  return { name: outline.name, path, corner };
}

function haloText(plot, attributes, text) {
  add(plot, "text", { ...attributes, stroke: "#fff", "stroke-width": 2.5, "stroke-linejoin": "round", "paint-order": "stroke", "pointer-events": "none" }).text(text);
}

function drawOutlines(plot, layout, { outlines, space }) {
  layout.outlines ??= outlines.map((outline) => traceOutline(layout, outline, space.size)).filter(({ corner }) => corner);
  for (const { name, path, corner } of layout.outlines) {
    add(plot, "path", { class: "outline", d: path, fill: "none", stroke: "#000", "stroke-width": 1.3, "stroke-linecap": "square" });
    const label = shorten(name, layout.inner / 2, 11);
    haloText(plot, { x: Math.min(corner[0], layout.inner - textWidth(label, 11) - 2), y: Math.max(corner[1] - 4, 12), "font-size": 11 }, label);
  }
}

function drawMarkers(plot, { place, inner, height }, space, field, readout) {
  space.names.forEach((name, i) => {
    const [cx, cy] = place(unpack(space.longitude)[i], unpack(space.latitude)[i]), r = space.size > 200 ? 3 : 6, fill = field.colour(i);
    if (!(cx >= 0 && cx <= inner && cy >= 0 && cy <= height)) return;
    add(plot, "circle", { cx, cy, r, fill: fill === hatched ? "#fff" : fill, stroke: look.ink, "stroke-width": 0.7 })
      .on("mouseenter", () => readout(`${name}: ${field.text(i)}`)).on("mouseleave", () => readout(""));
    if (fill === hatched) add(plot, "path", { d: `M${cx - 0.7 * r},${cy + 0.7 * r}l${1.4 * r},${-1.4 * r}`, stroke: look.muted, "pointer-events": "none" });
    const side = cx < inner / 2 ? 1 : -1;
    if (space.size <= 12)
      add(plot, "text", { x: cx + 10 * side, y: cy + 4, "font-size": 11, "text-anchor": side > 0 ? "start" : "end" })
        .text(shorten(name, inner / 2 - 12, 11));
  });
}

function drawMapAxes(plot, { x, y, inner, height }, space) {
  const [bottom, left] = [d3.axisBottom(x).ticks(inner / 80), d3.axisLeft(y).ticks(height / 50)];
  if (space.geographic) {
    bottom.tickValues(degreeTicks(x.domain(), Math.max(2, inner / 75))).tickFormat(longitudeLabel);
    left.tickValues(degreeTicks(y.domain(), Math.max(3, height / 45))).tickFormat(latitudeLabel);
  } else {
    haloText(plot, { x: inner - 4, y: height - 5, "text-anchor": "end" }, `${space.xName} →`);
    haloText(plot, { x: 4, y: 14 }, `↑ ${space.yName}`);
  }
  drawAxis(shifted(plot, 0, height), bottom);
  drawAxis(plot.append("g"), left);
}

/** A field is {colour(location), text(location), legend(group, width)}, and for a curve or a list of bars {value, span, origin, label}. */
function drawMap(parent, width, atlas, field, readout) {
  const { space } = atlas, layout = layOut(space, width), { inner, height } = layout;
  const plot = shifted(parent, layout.left, 4).attr("class", "map");
  if (layout.pixels) {
    const fills = d3.range(space.size).map(field.colour);
    const image = add(plot, "image", { width: inner, height, preserveAspectRatio: "none", "xlink:href": paintCells(layout, fills) });
    // What lies outside the districts is another service's to forecast.
    if (report.bulletin && districts.length > 0 && space.geographic) {
      add(plot, "rect", { width: inner, height, fill: "#f6f8f9", "pointer-events": "none" });
      image.attr("clip-path", withinDistricts(plot, layout)).raise();
    }
    image.on("mouseleave", () => readout("")).on("mousemove", () => {
      const [i, j] = d3.mouse(plot.node()), [column, row] = [i, j].map((at) => Math.floor(at * pixelsPerPoint));
      const location = layout.pixels[row * layout.columns + column] ?? -1;
      const [across, up] = layout.locate(i, j).map((value) => Number(value.toFixed(1)));
      const place = space.geographic ? `${latitudeLabel(up)} ${longitudeLabel(across)}` : `${across}, ${up}`;
      readout(location < 0 ? "" : `${place}: ${field.text(location)}`);
    });
  }
  if (space.geographic) drawLines(plot, layout);
  if (!layout.pixels) drawMarkers(plot, layout, space, field, readout);
  else if (!report.bulletin) drawOutlines(plot, layout, atlas);
  if (layout.side) drawGraticule(plot, layout, geometryOf(space));
  else drawMapAxes(plot, layout, space);
  add(plot, "rect", { width: inner, height, fill: "none", stroke: "#7b8791" });
  const top = height + (layout.side ? 18 : 36);
  return top + field.legend(shifted(parent, 0, top), width);
}

/** Series with no position are a list of bars: all of them, or those that stand out most. */
function drawStations(parent, width, { space }, field) {
  const most = 40, size = (i) => Math.abs(field.value(i) - field.origin) || 0;
  const shown = d3.range(space.size).sort((a, b) => size(b) - size(a)).slice(0, most).sort(d3.ascending);
  const rows = shown.map((i) => ({ name: space.names[i], value: field.value(i), colour: field.colour(i), text: field.brief(i) }));
  const label = joinParts(field.label, space.size > most && `largest ${most} of ${space.size}`);
  return barList(parent, width, { rows, origin: field.origin, label });
}

/** A field along one axis is a curve. */
function drawCurve(parent, width, { space }, field) {
  const series = [{ x: space.x, y: d3.range(space.size).map(field.value), colour: colours.model }];
  return lineChart(parent, width, { across: { label: "Point", integer: true }, up: { label: field.label, domain: field.span() }, series });
}

function hasCells({ kind }) {
  return kind === "regular" || kind === "curvilinear";
}

function isMappable(space) {
  return hasCells(space) || (space.geographic && unpack(space.latitude).some(known));
}

function isWide({ space }) {
  return isMappable(space) && aspectOf(space) > 1.7;
}

function paintField(atlas, field) {
  const draw = isMappable(atlas.space) ? drawMap : atlas.space.kind === "curve" ? drawCurve : drawStations;
  return (parent, width, readout) => draw(parent, width, atlas, field, readout);
}

function layerField(atlas, layer, frame) {
  const values = frameOf(layer.values, frame, atlas.space.size);
  const scale = (layer.scale ??= colourScale(unpack(layer.values), layer));
  const label = withUnits(layer.title, layer.units), coarse = layer.values.width === 1;
  const brief = (i) => (!coarse ? formatNumber(Math.abs(values[i]) < layer.values.step ? 0 : values[i]) : (values[i] <= -1 ? "≤ " : "") + formatFixed(values[i], 2));
  return {
    label,
    brief,
    origin: palettes[layer.palette].diverging ? layer.centre : 0,
    value: (i) => values[i],
    span: () => spanOf([0, ...d3.extent(unpack(layer.values))]),
    colour: (i) => (known(values[i]) ? scale(values[i]) : look.blank),
    text: (i) => `${brief(i)} ${layer.units}`,
    legend: (group, width) => colourBar(group, width, scale, label),
  };
}

function tercileField(atlas, frame) {
  const frames = ["below", "near", "above"].map((key) => frameOf(layerOf(atlas, key).values, frame, atlas.space.size));
  const chances = (i) => frames.map((values) => values[i]);
  return {
    colour: (i) => (chances(i).every(known) ? tercileKey.colour(chances(i)) : look.blank),
    text: (i) => `below, near, above: ${chances(i).map(formatPercent).join(", ")}`,
    legend: (group, width) => tercileKey.legend(group, width),
  };
}

function layerOf(atlas, key) {
  return atlas?.layers.find((layer) => layer.key === key);
}

function mapNote({ space, thinned }) {
  return (hasCells(space) ? " Pale grey has no value." : "") + (thinned ? ` Only every few ${report.words.place}s are drawn, to keep the page small.` : "");
}
