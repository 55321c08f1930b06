// The page's data, as page_data.cpp and encode.cpp write them, and numbers as text.

const report = JSON.parse(document.getElementById("report-data").textContent);

/** The values of a packed array, with NaN where they are missing. */
function unpack(packed) {
  if (!packed.values) {
    const { low, step, width } = packed;
    const bytes = atob(packed.bytes);
    const missing = 256 ** width - 1;
    packed.values = new Float64Array(bytes.length / width).map((_, i) => {
      const code = bytes.charCodeAt(i * width) + (width === 2 ? 256 * bytes.charCodeAt(2 * i + 1) : 0);
      return code === missing ? NaN : low + code * step;
    });
  }
  return packed.values;
}

/** The `index`th run of `size` values of a packed array. */
function frameOf(packed, index, size) {
  return unpack(packed).subarray(index * size, (index + 1) * size);
}

/** The indexes that pairs of first and count stand for. */
function expandRuns(runs) {
  return d3.range(0, runs.length, 2).flatMap((i) => d3.range(runs[i], runs[i] + runs[i + 1]));
}

const known = Number.isFinite;

function formatNumber(value, digits = 3) {
  if (!known(value)) return "–";
  const size = Math.abs(value);
  const plain = size === 0 ? "d" : size >= 10 ** digits ? ".0f" : `.${digits}r`;
  return d3.format(size > 0 && (size < 1e-4 || size >= 1e9) ? `.${digits - 1}e` : plain)(value).replace(/^-/, "−");
}

function formatFixed(value, places) {
  return known(value) ? d3.format(`.${places}f`)(value).replace(/^-/, "−") : "–";
}

function formatPercent(value) {
  return known(value) ? d3.format(".0%")(value) : "–";
}

function withUnits(label, units) {
  return label && units ? `${label} (${units})` : label || units;
}

function joinParts(...parts) {
  return parts.filter(Boolean).join(" · ");
}
