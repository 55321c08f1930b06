// Where the locations of a space fall on a map. Maps are in longitude and latitude, true to shape at their middle,
// but for those of polar.js.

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
  const within = (edges, value) => (value > edges.at(-1) ? -1 : d3.bisectRight(edges, value, 0, edges.length - 1) - 1);
  const columnAt = (across) => within(columns, space.geographic ? eastOf(columns[0], across) : across);
  const locationIn = (row, column) => (row < 0 || column < 0 ? -1 : locationOf.get(row * space.x.length + column) ?? -1);
  return {
    across: space.wraps ? wholeCircle(columns[0]) : [columns[0], columns.at(-1)],
    up: space.geographic ? withinPoles([rows[0], rows.at(-1)]) : [rows[0], rows.at(-1)],
    locationAt: (across, up) => locationIn(within(rows, up), columnAt(across)),
    fill(pixels, width, height, x, y) {
      const across = d3.range(width).map((i) => columnAt(x.invert(i + 0.5)));
      let row, line;
      for (let j = 0; j < height; ++j) {
        const here = within(rows, y.invert(j + 0.5));
        if (here !== row) line = across.map((column) => locationIn(here, column));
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

/**
 * Each cell is the parallelogram of its steps along row and column; where cells overlap, the nearest wins.
 * `cellsAt(location)` gives [x, y, rowX, rowY, columnX, columnY] in pixels, for each time that it is on the map.
 */
function fillParallelograms(pixels, width, height, size, cellsAt) {
  const reach = 0.65, nearest = new Float32Array(pixels.length).fill(reach);
  for (let location = 0; location < size; ++location)
    for (const [centreX, centreY, a, b, c, d] of cellsAt(location)) {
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
    }
}

/** The steps in longitude and latitude from a cell to the next of its row, and to the next of its column. */
function cellSteps(space, location) {
  return [space.row, space.column].map(({ east, north }) => [unpack(east)[location] || 0, unpack(north)[location] || 0]);
}

function curvilinearGeometry(space) {
  const [longitude, latitude] = [space.longitude, space.latitude].map(unpack);
  const bounds = pointBounds(space, 0, d3.median(unpack(space.column.north), Math.abs) || 0.01);
  function fill(pixels, width, height, x, y) {
    const perEast = x(1) - x(0), perNorth = y(1) - y(0);
    fillParallelograms(pixels, width, height, space.size, (location) => {
      const sides = cellSteps(space, location).flatMap(([east, north]) => [east * perEast, north * perNorth]);
      return [-360, 0, 360].map((turn) => [x(eastOf(bounds.across[0], longitude[location]) + turn), y(latitude[location]), ...sides]);
    });
  }
  return { ...bounds, fill };
}

/** The part of a map that holds the districts, if there are any. */
function aroundDistricts(geometry, space) {
  const points = space.geographic && report.bulletin ? districts.flat(2) : [];
  if (points.length === 0) return geometry;
  const [west, east] = longitudeSpan(Float64Array.from(points, ([longitude]) => longitude));
  const [south, north] = d3.extent(points, ([, latitude]) => latitude), margin = 0.04 * Math.max(east - west, north - south);
  const turn = 360 * Math.round((d3.mean(geometry.across) - (west + east) / 2) / 360);
  const across = [west + turn - margin, east + turn + margin], up = withinPoles([south - margin, north + margin]);
  return east - west < 300 ? { ...geometry, across, up } : geometry;
}

/**
 * {across, up, fill}: the bounds and, for a grid, a function that writes the location under each pixel. On a polar map
 * they are those of its plane, and `project` and `invert` lead there and back.
 */
function geometryOf(space) {
  const makers = { regular: regularGeometry, curvilinear: curvilinearGeometry, stations: () => pointBounds(space, 0.2, 2) };
  if (!space.geometry) {
    const flat = makers[space.kind](space), shown = aroundDistricts(flat, space);
    space.geometry = space.geographic && isPolar(shown) ? polarGeometry(space, flat) : shown;
  }
  return space.geometry;
}

/** Width over height. */
function aspectOf(space) {
  const { across, up, project } = geometryOf(space);
  const shrink = space.geographic && !project ? Math.max(0.3, Math.cos((d3.mean(up) * Math.PI) / 180)) : 1;
  return Math.min(8, Math.max(0.3, (shrink * (across[1] - across[0])) / (up[1] - up[0])));
}
