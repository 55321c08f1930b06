// The figures of a marine heatwave bulletin.

/** From none to extreme, in the colours that Hobday et al. (2018) made usual. */
const severities = [["No heatwave", "#d9ebf7", "calm"], ["Moderate", "#ffc866"], ["Strong", "#ff6900"], ["Severe", "#9e0000"], ["Extreme", "#2d0000"]]
  .map(([name, colour, key = name.toLowerCase()]) => ({ name, colour, key }));

const secondsPerDay = 86400;

/** A field of whole numbers, each of which is one of `classes`: {name, colour}. */
function classField(atlas, key, frame, classes) {
  const values = frameOf(layerOf(atlas, key).values, frame, atlas.space.size), classOf = (i) => classes[Math.round(values[i])];
  return {
    colour: (i) => classOf(i)?.colour ?? look.blank,
    text: (i) => classOf(i)?.name ?? "no value",
    legend: (group, width) => swatchKey(group, width, classes),
  };
}

function addHeatwaveMaps(parent, { atlas, init, valid }) {
  const wide = isWide(atlas);
  addFigure(parent, {
    wide,
    view: () => ({
      title: `Observed on ${init}`,
      subtitle: "Category of marine heatwave",
      caption: `Against ${normalName()}.${mapNote(atlas)}`,
      paint: paintField(atlas, classField(atlas, "heatwaveNow", 0, severities)),
    }),
  });
  addFigure(parent, {
    wide,
    view: () => ({
      title: `Forecast for ${valid.at(-1)}`,
      subtitle: "Category of marine heatwave",
      caption: "The worst category that is as likely as not.",
      paint: paintField(atlas, classField(atlas, "heatwaveCategory", atlas.frames.length - 1, severities)),
    }),
  });
  addLayerMap(parent, "heatwave", { wide, lead: atlas.frames.length - 1, caption: "That the day is part of a heatwave of any category." });
  addLayerMap(parent, "anomaly", { wide, lead: atlas.frames.length - 1, caption: `Departure from ${normalName()}.` });
}

/** The times of some days up to the issue, and of some after it. */
function daysAround(init, past, ahead) {
  return d3.range(1 - past, ahead + 1).map((day) => init + day * secondsPerDay);
}

/** An axis of days with a tick at the issue, and as many others as fit. */
function dayAxis(times, init, width) {
  const every = 7 * Math.ceil(times.length / 7 / (width / 90)) * secondsPerDay;
  const ticks = times.filter((time) => (time - init) % every === 0).map((time) => new Date(1000 * time));
  return { time: true, ticks, format: d3.utcFormat("%-d %b"), domain: [times[0] - secondsPerDay / 2, times.at(-1) + secondsPerDay / 2] };
}

function markIssue(frame, init) {
  const x = frame.x(init + secondsPerDay / 2), [bottom] = frame.y.range();
  add(frame.plot, "line", { x1: x, x2: x, y2: bottom, stroke: look.ink, "stroke-dasharray": "3 3" });
  add(frame.plot, "text", { x: Math.min(x + 3, frame.inner + 20 - textWidth("Forecast", 11)), y: -4, "font-size": 11 }).text("Forecast");
}

function addHeatwaveShares(parent, { init, shares }, { space }) {
  addFigure(parent, {
    wide: true,
    view: () => ({
      title: `Share of the ${space.kind === "stations" ? "stations" : "area"} in a marine heatwave`,
      subtitle: `Observed, and then expected, against ${normalName()}`,
      caption: "The last four observed days are provisional, since a spell counts only once it has lasted five.",
      paint(group, width) {
        const past = shares[0].past.slice(width < 500 ? -45 : -90).length, times = daysAround(init, past, shares[0].ahead.length);
        const frame = drawFrame(group, width, {
          across: dayAxis(times, init, width),
          up: { label: "Share", domain: [0, 1], format: formatPercent },
          legend: severities.slice(1).map((severity) => ({ ...severity, style: "bar" })),
          height: 160,
        });
        shares.forEach((share, category) => [...share.past.slice(-past), ...share.ahead].forEach((value, day) =>
          add(frame.plot, "rect", { x: frame.x(times[day] - secondsPerDay / 2), width: frame.inner / times.length + 0.3, y: frame.y(value ?? 0),
            height: frame.y(0) - frame.y(value ?? 0), fill: severities[category + 1].colour })));
        markIssue(frame, init);
        return frame.height;
      },
    }),
  });
}

function heatwaveChart(group, width, init, { past, ahead }) {
  const days = past.value.slice(width < 500 ? -60 : 0).length, times = daysAround(init, days, ahead.value.length);
  const recent = (part) => past[part].slice(-days), whole = (part) => [...recent(part), ...ahead[part]];
  const [normal, threshold, value, category] = [whole("normal"), whole("threshold"), recent("value"), recent("category")];
  const multiple = (count) => normal.map((usual, i) => (known(usual) ? usual + count * (threshold[i] - usual) : NaN));
  const fromIssue = (part) => [value.at(-1), ...ahead[part]];
  const series = [
    { name: "Normal", x: times, y: normal, colour: hues[7], weight: 1.5 },
    { name: "Threshold", x: times, y: threshold, colour: hues[2], weight: 1.5 },
    { name: "Strong", x: times, y: multiple(2), colour: hues[2], style: "dotted", weight: 1.2 },
    { name: "Observed", x: times.slice(0, days), y: value, colour: colours.observed, weight: 1.5 },
    { name: "Forecast, with its 80% range", x: times.slice(days - 1), y: fromIssue("value"), lower: fromIssue("lower"), upper: fromIssue("upper"), colour: colours.model },
  ];
  const frame = drawFrame(group, width, {
    across: dayAxis(times, init, width),
    up: { label: report.units, domain: spanOf(series.flatMap(({ y, lower = [], upper = [] }) => [...y, ...lower, ...upper])) },
    legend: series,
    height: 220,
  });
  severities.slice(1).forEach(({ colour }, i) => {
    const floor = multiple(i + 1);
    const area = d3.area().defined((day) => category[day] > 0 && known(value[day])).x((day) => frame.x(times[day]))
      .y0((day) => frame.y(floor[day])).y1((day) => frame.y(Math.max(floor[day], value[day])));
    add(frame.plot, "path", { d: area(d3.range(days)), fill: colour });
  });
  for (const one of series) drawSeries(frame, one);
  markIssue(frame, init);
  return frame.height;
}

function drawHeatwaves(parent, forecast, heatwaves) {
  const { atlas } = forecast;
  if (atlas && isMappable(atlas.space)) addHeatwaveMaps(parent, forecast);
  if (atlas && atlas.space.size > fewPlaces) addHeatwaveShares(parent, heatwaves, atlas);
  addForEach(parent, heatwaves.series, { wide: true }, (place) => ({
    title: place.name,
    subtitle: joinParts(report.variable, normalName()),
    caption: "Observed heatwaves are shaded by category.",
    paint: (group, width) => heatwaveChart(group, width, heatwaves.init, place),
  }));
}
