// What the method shows of itself: one function for each kind of exhibit.

function exhibitChart({ xLabel, yLabel, logarithmic, curves }) {
  const [first, last] = d3.extent(curves.flatMap(({ x }) => x));
  const integer = (xLabel === "Year" && last - first >= 3) || curves.every(({ x }) => x.every(Number.isInteger));
  // Once the colours come round again, dots tell the lines apart.
  const styleOf = ({ style }, i) => (i >= hues.length && style === "line" ? "dotted" : style);
  const series = curves.map((curve, i) => ({ ...curve, style: styleOf(curve, i), colour: hues[i % hues.length] }));
  return (group, width) => lineChart(group, width, { across: { label: xLabel, integer }, up: { label: yLabel, logarithmic }, series });
}

/** A column that was rounded keeps its decimals. Any other has four digits, less the zeros at the end. */
function columnFormat(values) {
  const places = [0, 1, 2].find((count) => values.every((value) => Number(value.toFixed(count)) === value));
  return (value) => (known(places) ? formatFixed(value, places) : formatNumber(value, 4).replace(/\.0*(?=e|$)|(?<=\.\d*[1-9])0+(?=e|$)/, ""));
}

const exhibitKinds = {
  paragraph(parent, { title, caption }) {
    const card = add(parent, "div", { class: "card paragraph wide" });
    card.append("h3").text(title);
    card.append("p").text(caption);
  },

  charts(parent, { title, caption, names, charts }) {
    addFigure(parent, {
      wide: charts[0].curves.some(({ x }) => x.length > 250),
      controls: { chart: { label: "Show", options: names } },
      view: ({ chart }) => ({ title, subtitle: names[chart], caption, paint: exhibitChart(charts[chart]) }),
    });
  },

  boxes(parent, { title, caption, xLabel, yLabel, logarithmic, groups }) {
    const paint = (group, width) => boxPlot(group, width, { across: { label: xLabel }, up: { label: yLabel, logarithmic }, groups });
    addFigure(parent, { view: () => ({ title, caption, paint }) });
  },

  maps(parent, { title, caption, atlas }) {
    // Frames named "A | x" and "A | y" are drawn abreast, under the one name "A".
    const parts = atlas.frames.map((name) => name.split(" | ")), paired = parts.length % 2 === 0 && parts.every(({ length }) => length === 2);
    const names = paired ? parts.filter((_, i) => i % 2 === 0).map(([name]) => name) : atlas.frames;
    const paintOne = (frame) => paintField(atlas, layerField(atlas, atlas.layers[0], frame));
    const paintPair = (pair) => (group, width, readout) =>
      d3.max([0, 1], (side) => {
        const frame = 2 * pair + side, half = shifted(group, (side * width) / 2, 0);
        const top = paragraph(half, parts[frame][1], { top: 0, width: width / 2, size: 12, weight: "bold" });
        return top + paintOne(frame)(shifted(half, 0, top), width / 2 - 8, readout);
      });
    addFigure(parent, {
      wide: paired || isWide(atlas),
      controls: { frame: { label: "Show", options: names, slider: true } },
      view: ({ frame }) => ({
        title,
        subtitle: names[frame],
        caption: caption + mapNote(atlas),
        paint: (paired ? paintPair : paintOne)(frame),
      }),
    });
  },

  table(parent, { title, caption, header, rows, omitted }) {
    const formats = header.map((_, column) => columnFormat(rows.map((row) => row[column]).filter(known)));
    // In a wide table, a deviation may go below its mean.
    const text = (cell, column) => (typeof cell === "string" ? cell.replace("± ", "±\u00a0") : formats[column](cell));
    addTable(parent, {
      wide: header.length > 4,
      isNumber: (column) => rows.some((row) => known(row[column])),
      view: () => ({ title, caption: caption + (omitted ? ` ${omitted} more rows are left out.` : ""), header, rows: rows.map((row) => row.map(text)) }),
    });
  },
};
