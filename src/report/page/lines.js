// Coastlines, borders and districts.

/** A line of [longitude, latitude] from its first point and the steps to each next, in `parts` of a degree. */
function decodeLine(steps, parts) {
  let longitude = 0, latitude = 0;
  return d3.range(0, steps.length, 2).map((i) => [(longitude += steps[i]) / parts, (latitude += steps[i + 1]) / parts]);
}

function builtInLines(id) {
  return JSON.parse(document.getElementById(id).textContent).map((steps) => decodeLine(steps, 100));
}

/** A user's line may jump at the date line. */
function ownLine(steps) {
  const turn = 360e4, isJump = (step, i) => i > 0 && i % 2 === 0 && Math.abs(step) !== turn;
  return decodeLine(steps.map((step, i) => (isJump(step, i) ? step - turn * Math.round(step / turn) : step)), 1e4);
}

const coastlines = builtInLines("coastlines");
const borders = [...builtInLines("borders"), ...report.boundaries.borders.map(ownLine)];
/** The rings of each. */
const districts = report.boundaries.districts.map((lines) => lines.map(ownLine));

/** Lines as an SVG path, the coast without islands too small to see. They are cut to the map, unless they are to be filled. */
function linesPath(lines, { x, inner, height, placeAsIs, side }, filled = false) {
  const isSpeck = (points) => points.length < 12 && String(points[0]) === String(points.at(-1)) &&
    points.every(([u, v]) => Math.hypot(u - points[0][0], v - points[0][1]) < 1.2);
  const [west, east] = x.domain(), shown = [];
  for (const line of lines) {
    const [least, most] = d3.extent(line, ([longitude]) => longitude);
    if (side && line.some(([, latitude]) => side * latitude < -30)) continue;
    for (const turn of side ? [0] : d3.range(Math.ceil((west - most) / 360), Math.floor((east - least) / 360) + 1))
      shown.push(line.map(([longitude, latitude]) => placeAsIs(longitude + 360 * turn, latitude)));
  }
  const clip = filled ? null : { stream: d3.geoClipRectangle(0, 0, inner, height) };
  const path = d3.geoPath(clip)({ type: "MultiLineString", coordinates: lines === coastlines ? shown.filter((points) => !isSpeck(points)) : shown }) ?? "";
  return path.replace(/(\.\d)\d+(e-\d+)?/g, (_, tenths, tiny) => tenths + (tiny ?? ""));
}

/** A service's own lines are finer than the coastlines, which then step back. */
function drawLines(plot, layout) {
  layout.lines ??= [coastlines, districts.flat(), borders].map((lines) => linesPath(lines, layout));
  const [coast, district, border] = layout.lines, thin = layout.inner < 500 ? 0.75 : 1, hasOwn = district !== "";
  const draw = (name, d, stroke, width) => add(plot, "path",
    { class: name, d, fill: "none", stroke, "stroke-width": thin * width, "stroke-linejoin": "round", "stroke-linecap": "round", "pointer-events": "none" });
  draw("coast", coast, hasOwn && report.bulletin ? "#b4bcc3" : "#333c44", 0.6);
  if (border) draw("border", border, hasOwn && report.boundaries.borders.length === 0 ? "#9aa5af" : "#333c44", report.boundaries.borders.length > 0 ? 0.9 : 0.5);
  if (hasOwn) draw("district", district, "#333c44", 0.6);
}

let clipCount = 0;

/** The value of `clip-path` for what lies within the districts. */
function withinDistricts(plot, layout) {
  layout.rings ??= districts.map((rings) => linesPath(rings, layout, true));
  const id = `districts-${++clipCount}`, clip = add(plot, "clipPath", { id });
  for (const d of layout.rings) add(clip, "path", { d, "clip-rule": "evenodd" });
  return `url(#${id})`;
}
