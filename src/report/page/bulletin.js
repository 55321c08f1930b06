// Lays out a bulletin. Each figure opens on what should be printed.

/** Up to this many places each get a figure of their own. */
const fewPlaces = 4;

/** What `Lean` in outlook.hpp numbers, after the three categories. */
const otherLeans = [
  { key: "even", name: "No clear signal", colour: "#ffffff" },
  { key: "unskilled", name: "No skill", colour: hatched },
  { key: "dry", name: report.noTerciles, colour: "#f6dfe6" },
];

/** One figure for each of a few places, or else one that chooses among them. */
function addForEach(parent, places, { wide = false }, view) {
  if (places.length <= fewPlaces) for (const place of places) addFigure(parent, { wide, view: () => view(place) });
  else addFigure(parent, { wide, controls: { place: { label: "Place", options: places.map(({ name }) => name) } }, view: ({ place }) => view(places[place]) });
}

function leadSlider(atlas, initial = 0) {
  return { lead: { label: "For", options: atlas.frames.map(frameName), slider: true, initial } };
}

function frameName(frame) {
  return frame.replace(/ \(lead \d+\)$/, "");
}

function addLayerMap(parent, key, { wide, lead: initial, caption }) {
  const { atlas } = report.forecast, layer = layerOf(atlas, key);
  if (!layer) return;
  addFigure(parent, {
    wide,
    controls: leadSlider(atlas, initial),
    view: ({ lead }) => ({
      title: layer.title,
      subtitle: joinParts(frameName(atlas.frames[lead]), report.variable),
      caption,
      paint: paintField(atlas, layerField(atlas, layer, lead)),
    }),
  });
}

function outlookField(atlas, frame) {
  const [leans, ...chances] = ["lean", "below", "near", "above"].map((key) => frameOf(layerOf(atlas, key).values, frame, atlas.space.size));
  const other = (i) => otherLeans[leans[i] - categories.length];
  const shade = (i) => tercileKey.shade(leans[i], Math.max(0, d3.bisectRight(tercileKey.steps, chances[leans[i]][i] + 0.005) - 1));
  const present = otherLeans.filter((_, index) => index === 0 || leans.includes(index + categories.length));
  return {
    colour: (i) => (leans[i] < categories.length ? shade(i) : other(i)?.colour ?? look.blank),
    text: (i) => joinParts(other(i)?.name, known(chances[0][i]) && chances.map((values) => formatPercent(values[i])).join(", ")),
    legend: (group, width) => tercileKey.legend(group, width, present),
  };
}

function addOutlookMap(parent, forecast, { wide, title = "Likeliest category", from = forecast.init }) {
  const { atlas } = forecast;
  addFigure(parent, {
    wide,
    controls: leadSlider(atlas),
    view: ({ lead }) => ({
      title: `${title}, ${frameName(atlas.frames[lead])}`,
      subtitle: joinParts(report.variable, `issued from ${from}`, normalName(forecast).replace("the ", "")),
      caption: atlas.thinned ? "Only every few places are drawn, to keep the page small." : "",
      paint: paintField(atlas, outlookField(atlas, lead)),
    }),
  });
}

function exceedanceView(curve) {
  const chances = report.bulletin.levels.map((level) => 100 * (1 - level));
  const series = [
    { name: capitalised(normalName().replace("the ", "")), x: curve.normal, y: chances, colour: hues[7], style: "dashed" },
    { name: "Forecast", x: curve.forecast, y: chances, colour: colours.model, weight: 2.5 },
  ];
  return {
    title: `${curve.name}: chance of more than a given value`,
    subtitle: joinParts(report.forecast.valid[0], curve.typical && "at a typical point", curve.unskilled && "past forecasts had no skill here"),
    caption: "Find a value below, and read across to the chance that it is passed.",
    paint: (group, width) => lineChart(group, width, {
      across: { label: withUnits(report.variable, report.units === "1" ? "" : report.units) },
      up: { label: "Chance (%)", domain: [0, 100] },
      series,
      height: 230,
    }),
  };
}

function chancesView({ name, terciles, unskilled }) {
  const rows = categories.map((category, i) => ({ name: category.name, colour: tercileKey.shade(i, i === 1 ? 0 : 2), value: 100 * (terciles[i] ?? NaN), text: formatPercent(terciles[i]) }));
  return {
    title: `${name}: chance of each category`,
    subtitle: joinParts(report.forecast.valid[0], unskilled && "past forecasts had no skill here"),
    caption: "Each normally has a chance of 33%.",
    paint: (group, width) => barList(group, width, { rows, label: "Chance (%)" }),
  };
}

function addSkillMap(parent, metric, lead = 0) {
  const atlas = report.scoreAtlas, layer = layerOf(atlas, metric);
  if (!layer || !isMappable(atlas.space)) return;
  addFigure(parent, {
    wide: isWide(atlas),
    view: () => ({
      title: "Skill of past forecasts",
      subtitle: joinParts(layer.title, atlas.frames[lead].toLowerCase(), `${report.issues} hindcasts`),
      caption: "Green has skill, and purple has none.",
      paint: paintField(atlas, layerField(atlas, layer, lead)),
    }),
  });
}

function addDepartureMap(parent, { atlas }) {
  addLayerMap(parent, layerOf(atlas, "percent") ? "percent" : "anomaly",
    { wide: isWide(atlas), caption: `Against ${normalName()}, and not masked.` });
}

function drawOutlook(parent, forecast, { curves, metric }) {
  const { atlas } = forecast, mapped = atlas && isMappable(atlas.space);
  if (mapped) {
    addOutlookMap(parent, forecast, { wide: true });
    addDepartureMap(parent, forecast);
    addSkillMap(parent, metric);
    addLayerMap(parent, "spi", { wide: isWide(atlas), caption: "Of the median forecast. Below −1 is moderately dry, −1.5 severely and −2 extremely." });
    addLayerMap(parent, "percentile", { wide: isWide(atlas), caption: `The percentile is that of ${normalName()}.` });
    addLayerMap(parent, "threshold", { wide: isWide(atlas) });
  }
  if (!report.seasonal) addPlume(parent, forecast, true);
  if (curves.length <= fewPlaces) {
    for (const curve of curves)
      for (const view of known(curve.terciles[0]) ? [chancesView, exceedanceView] : [exceedanceView]) addFigure(parent, { view: () => view(curve) });
  } else {
    addForEach(parent, curves, {}, exceedanceView);
  }
}

function drawReview(parent, forecast) {
  const { atlas, valid } = forecast;
  if (!atlas || !isMappable(atlas.space)) return;
  const wide = isWide(atlas);
  addOutlookMap(parent, forecast, { wide, title: "The outlook" });
  addFigure(parent, {
    wide,
    view: () => ({
      title: `The outcome, ${valid[0]}`,
      subtitle: joinParts(report.variable, "as observed", normalName().replace("the ", "")),
      paint: paintField(atlas, classField(atlas, "outcome", 0, categories.map(({ name }, i) => ({ name, colour: tercileKey.shade(i, i === 1 ? 0 : 3) })))),
    }),
  });
  addLayerMap(parent, "departure", { wide, caption: `Against ${normalName()}.` });
}

function drawOverview(parent, sheets) {
  for (const { forecast, lead } of sheets) {
    const { atlas } = forecast;
    if (atlas && isMappable(atlas.space)) addOutlookMap(parent, forecast, { wide: isWide(atlas), from: lead });
  }
}

function drawBulletin({ sheets, review, heatwaves, ...rest }) {
  const figures = d3.select("#figures"), skill = d3.select("#skill");
  if (sheets) drawOverview(figures, sheets);
  else if (review) drawReview(figures, report.forecast);
  else if (heatwaves) drawHeatwaves(figures, report.forecast, heatwaves);
  else drawOutlook(figures, report.forecast, rest);
  if (manyLeads && domain.model.rmse) {
    addScoreByLead(skill, "rmse", 0);
    if (heatwaves && report.scoreAtlas) addSkillMap(skill, "acc", report.scoreAtlas.frames.length - 1);
  }
  if (!sheets) [figures, skill].forEach(fillRows);
  for (const { key, colour } of [...categories.map((_, i) => ({ key: ["below", "near", "above"][i], colour: tercileKey.shade(i, i === 1 ? 0 : 2) })), ...severities])
    d3.selectAll(`.key.${key}`).style("--swatch", colour);
}

drawBulletin(report.bulletin);
