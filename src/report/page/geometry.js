// Where the locations of a space fall on a map. Maps are in longitude and latitude, true to shape at their middle.

/** A longitude moved by whole turns to lie east of `west`. */
function eastOf(west, longitude) {
  return west + ((((longitude - west) % 360) + 360) % 360);
}

/** The bounds of cells with the given ascending centres. */
function cellEdges(centres, lonelyWidth) {
  if (centres.length === 1) return [centres[0] - lonelyWidth / 2, centres[0] + lonelyWidth / 2];
  const between = d3.pairs(centres, (a, b) => (a + b) / 2);
  return [2 * centres[0] - between[0], ...between, 2 * centres.at(-1) - between.at(-1)];
}

/** An ocean is best cut through Africa. */
function wholeCircle(west) {
  return report.ocean ? [20, 380] : [west, west + 360];
}

/** The shortest eastward span that holds every longitude. */
function longitudeSpan(longitudes) {
  const sorted = longitudes.filter(known).map((longitude) => eastOf(0, longitude)).sort();
  let [west, gap] = [sorted[0], sorted[0] + 360 - sorted.at(-1)];
  for (let i = 1; i < sorted.length; ++i)
    if (sorted[i] - sorted[i - 1] > gap) [west, gap] = [sorted[i], sorted[i] - sorted[i - 1]];
  return gap < 10 ? wholeCircle(0) : [west, west + 360 - gap];
}

function withinPoles([south, north]) {
  return [Math.max(south, -90), Math.min(north, 90)];
}

function regularGeometry(space) {
  const lonely = (other) => (other.length > 1 ? other[1] - other[0] : 1);
  const columns = cellEdges(space.x, lonely(space.y)), rows = cellEdges(space.y, lonely(space.x));
  // Thinning can leave a wider step at the seam.
  if (space.wraps) columns[columns.length - 1] = columns[0] + 360;
  const locationOf = new Map(expandRuns(space.runs).map((cell, location) => [cell, location]));
  return {
    across: space.wraps ? wholeCircle(columns[0]) : [columns[0], columns.at(-1)],
    up: space.geographic ? withinPoles([rows[0], rows.at(-1)]) : [rows[0], rows.at(-1)],
    fill(pixels, width, height, x, y) {
      const within = (edges, value) => d3.bisectRight(edges, value, 1, edges.length - 1) - 1;
      const across = d3.range(width).map((i) => x.invert(i + 0.5))
        .map((value) => within(columns, space.wraps ? eastOf(columns[0], value) : value));
      let row = -1, line;
      for (let j = 0; j < height; ++j) {
        const here = within(rows, y.invert(j + 0.5));
        if (here !== row) line = across.map((column) => locationOf.get(here * space.x.length + column) ?? -1);
        row = here;
        pixels.set(line, j * width);
      }
    },
  };
}

/** Scattered positions, with a margin of at least `least` degrees. */
function pointBounds(space, share, least) {
  const [west, east] = longitudeSpan(unpack(space.longitude)), [south, north] = d3.extent(unpack(space.latitude));
  const margin = Math.max(least, share * Math.max(east - west, north - south));
  const sides = Math.min(margin, (360 - (east - west)) / 2);
  return { across: [west - sides, east + sides], up: withinPoles([south - margin, north + margin]) };
}

/** Each cell is the parallelogram of its steps along row and column; where cells overlap, the nearest wins. */
function curvilinearGeometry(space) {
  const [longitude, latitude] = [space.longitude, space.latitude].map(unpack);
  const [rowEast, rowNorth, columnEast, columnNorth] = [space.row, space.column].flatMap(({ east, north }) => [east, north]).map(unpack);
  const bounds = pointBounds(space, 0, d3.median(columnNorth, Math.abs) || 0.01), reach = 0.65;
  function fill(pixels, width, height, x, y) {
    const nearest = new Float32Array(pixels.length).fill(reach);
    const perEast = x(1) - x(0), perNorth = y(1) - y(0);
    const paint = (location, centreX, centreY) => {
      const a = rowEast[location] * perEast || 0, b = rowNorth[location] * perNorth || 0;
      const c = columnEast[location] * perEast || 0, d = columnNorth[location] * perNorth || 0;
      const halfWidth = reach * (Math.abs(a) + Math.abs(c)), halfHeight = reach * (Math.abs(b) + Math.abs(d));
      for (let j = Math.max(0, Math.floor(centreY - halfHeight)); j < Math.min(height, centreY + halfHeight); ++j)
        for (let i = Math.max(0, Math.floor(centreX - halfWidth)); i < Math.min(width, centreX + halfWidth); ++i) {
          const dx = i + 0.5 - centreX, dy = j + 0.5 - centreY;
          const distance = Math.max(Math.abs(dx * d - dy * c), Math.abs(dy * a - dx * b)) / Math.abs(a * d - b * c);
          if (distance < nearest[j * width + i]) {
            nearest[j * width + i] = distance;
            pixels[j * width + i] = location;
          }
        }
    };
    for (let location = 0; location < space.size; ++location)
      for (const turn of [-360, 0, 360]) paint(location, x(eastOf(bounds.across[0], longitude[location]) + turn), y(latitude[location]));
  }
  return { ...bounds, fill };
}

/** {across, up, fill}: the bounds and, for a grid, a function that writes the location under each pixel. */
function geometryOf(space) {
  const makers = { regular: regularGeometry, curvilinear: curvilinearGeometry, stations: () => pointBounds(space, 0.2, 2) };
  return (space.geometry ??= makers[space.kind](space));
}

/** Width over height. */
function aspectOf(space) {
  const { across, up } = geometryOf(space);
  const shrink = space.geographic ? Math.max(0.3, Math.cos((d3.mean(up) * Math.PI) / 180)) : 1;
  return Math.min(8, Math.max(0.3, (shrink * (across[1] - across[0])) / (up[1] - up[0])));
}

/** Lines of [longitude, latitude], each within one turn east of Greenwich. */
const coastlines = JSON.parse(document.getElementById("coastlines").textContent).map((steps) => {
  let longitude = 0, latitude = 0;
  return d3.range(0, steps.length, 2).map((i) => [(longitude += steps[i]) / 100, (latitude += steps[i + 1]) / 100]);
});

/** The coastlines as an SVG path, cut to the map, without islands too small to see. */
function coastPath(x, y) {
  const [west, east] = x.domain(), perEast = x(1) - x(0), perNorth = y(0) - y(1);
  const isSpeck = (line) => line.length < 12 && String(line[0]) === String(line.at(-1)) &&
    line.every(([lon, lat]) => Math.hypot((lon - line[0][0]) * perEast, (lat - line[0][1]) * perNorth) < 1.2);
  const coordinates = coastlines.filter((line) => !isSpeck(line));
  const clip = d3.geoClipRectangle(0, 0, x.range()[1], y.range()[0]);
  let path = "";
  for (let turn = 360 * Math.floor(west / 360); turn < east; turn += 360) {
    const place = d3.geoTransform({ point(lon, lat) { this.stream.point(x(lon + turn), y(lat)); } });
    path += d3.geoPath({ stream: (sink) => place.stream(clip(sink)) })({ type: "MultiLineString", coordinates }) ?? "";
  }
  return path.replace(/(\.\d)\d+(e-\d+)?/g, (_, tenths, tiny) => tenths + (tiny ?? ""));
}
