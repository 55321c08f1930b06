// Maps near a pole, on the polar stereographic projection.

const radian = Math.PI / 180;

/** Whether longitude and latitude would stretch such bounds out of all shape. */
function isPolar({ across, up }) {
  const [furthest, nearest] = d3.extent(up, Math.abs);
  return up[0] * up[1] > 0 && furthest >= 25 && nearest >= (across[1] - across[0] >= 180 ? 65 : 80);
}

/** The meridian `centre` points down from the north pole, and up from the south pole. */
function stereographic(side, centre) {
  return {
    project(longitude, latitude) {
      const radius = Math.tan(((90 - side * latitude) * radian) / 2), angle = (longitude - centre) * radian;
      return [radius * Math.sin(angle), -side * radius * Math.cos(angle)];
    },
    invert: (u, v) => [centre + Math.atan2(u, -side * v) / radian, side * (90 - (2 * Math.atan(Math.hypot(u, v))) / radian)],
  };
}

/** The [longitude, latitude] of each location. */
function positionsOf(space) {
  if (space.kind === "regular") return expandRuns(space.runs).map((cell) => [space.x[cell % space.x.length], space.y[Math.floor(cell / space.x.length)]]);
  return d3.range(space.size).map((i) => [unpack(space.longitude)[i], unpack(space.latitude)[i]]);
}

/** The steps of a curvilinear cell along its row and its column, in the plane that `place` leads to. */
function projectedSides(space, location, [longitude, latitude], place) {
  const [x, y] = place(longitude, latitude);
  return cellSteps(space, location).flatMap(([east, north]) => {
    const [nextX, nextY] = place(longitude + east, latitude + north);
    return [nextX - x, nextY - y];
  });
}

/** How far to turn the map, by under 45 degrees, for the rows of a projected grid to lie level. */
function tiltOf(space, positions, { project }) {
  // Four times the angle is the same whichever way a row runs.
  const angles = positions.map((position, i) => projectedSides(space, i, position, project)).map(([u, v]) => 4 * Math.atan2(v, u));
  const [sine, cosine] = [d3.mean(angles, Math.sin), d3.mean(angles, Math.cos)];
  return Math.hypot(sine, cosine) > 0.8 ? Math.atan2(sine, cosine) / 4 / radian : 0;
}

function polarGeometry(space, flat) {
  const side = Math.sign(flat.up[0]), positions = positionsOf(space);
  let centre = flat.across[1] - flat.across[0] > 270 ? 0 : d3.mean(flat.across);
  if (space.kind === "curvilinear") centre += side * tiltOf(space, positions, stereographic(side, centre));
  const { project, invert } = stereographic(side, centre);
  const points = positions.map((position) => project(...position)), extents = [0, 1].map((axis) => d3.extent(points, (point) => point[axis]));
  const size = d3.max(extents, ([low, high]) => high - low);
  const margin = space.kind === "stations" ? Math.max(0.2 * size, 0.02) : size * (0.015 + 1 / Math.sqrt(space.size + 16));
  const [across, up] = extents.map(([low, high]) => [low - margin, high + margin]);
  const fills = {
    regular(pixels, width, height, x, y) {
      const us = d3.range(width).map((i) => x.invert(i + 0.5));
      for (let j = 0; j < height; ++j) {
        const v = y.invert(j + 0.5);
        us.forEach((u, i) => (pixels[j * width + i] = flat.locationAt(...invert(u, v))));
      }
    },
    curvilinear(pixels, width, height, x, y) {
      const place = (...position) => project(...position).map((value, axis) => (axis ? y : x)(value));
      fillParallelograms(pixels, width, height, space.size, (i) => [[...place(...positions[i]), ...projectedSides(space, i, positions[i], place)]]);
    },
  };
  return { across, up, project, invert, side, fill: fills[space.kind] };
}

/** Parallels and meridians, each labelled once where it is on the map. */
function drawGraticule(plot, layout, { side }) {
  const { inner, height, place, locate } = layout, inset = 14;
  const isOnMap = ([x, y]) => x > inset && y > inset && x < inner - inset && y < height - inset / 2;
  const furthest = d3.min([[0, 0], [inner, 0], [0, height], [inner, height]], (corner) => side * locate(...corner)[1]);
  const step = furthest > 70 ? 5 : 10, latitudes = d3.range(90 - step, Math.max(furthest, 0), -step).map((latitude) => side * latitude);
  const parallels = latitudes.map((latitude) => d3.range(0, 361, 2).map((longitude) => [longitude, latitude]));
  const meridians = d3.range(0, 360, 30).map((longitude) => d3.range(0, 90 - step + 0.1, 0.5).map((latitude) => [longitude, side * latitude]));
  add(plot, "path", { class: "graticule", d: linesPath([...parallels, ...meridians], layout), fill: "none", stroke: look.muted,
    "stroke-width": 0.4, "stroke-dasharray": "2 3", "pointer-events": "none" });
  const label = (line, text) => {
    const [x, y] = line.map((position) => place(...position)).find(isOnMap) ?? [];
    if (known(x)) haloText(plot, { x: Math.min(Math.max(x, 20), inner - 20), y: y + 3, "font-size": 10, "text-anchor": "middle", fill: look.muted }, text);
  };
  meridians.forEach((line) => label(line, longitudeLabel(line[0][0])));
  // Between two meridians, so that the labels do not meet.
  const between = d3.scan(d3.range(12), (a, b) => d3.descending(...[a, b].map((i) => latitudes.filter((latitude) => isOnMap(place(30 * i + 15, latitude))).length)));
  for (const latitude of latitudes) label([[30 * between + 15, latitude]], latitudeLabel(latitude));
}
