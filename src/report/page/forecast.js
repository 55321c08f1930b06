// The forecast section.

/** "the normal of 1991–2020" */
function normalName({ normalPeriod } = report.forecast) {
  return normalPeriod ? `the normal of ${normalPeriod}` : report.words.theNormal;
}

function addForecastMap(parent, { atlas, init }) {
  addFigure(parent, {
    wide: isWide(atlas),
    controls: {
      layer: { label: "Show", options: atlas.layers.map((layer) => layer.title) },
      lead: { label: "Lead", options: atlas.frames, slider: true },
    },
    view: ({ layer, lead }) => ({
      title: `${atlas.layers[layer].title}, ${atlas.frames[lead]}`,
      subtitle: joinParts(report.variable, `${report.model}, from data to ${init}`),
      caption: `Anomalies are departures from ${normalName()}. One scale serves all leads.${mapNote(atlas)}`,
      paint: paintField(atlas, layerField(atlas, atlas.layers[layer], lead)),
    }),
  });
}

function addTercileMap(parent, { atlas }, wide) {
  addFigure(parent, {
    wide,
    controls: { lead: { label: "Lead", options: atlas.frames, slider: true } },
    view: ({ lead }) => ({
      title: `Likeliest tercile, ${atlas.frames[lead]}`,
      subtitle: joinParts(report.variable, report.model),
      caption: `In ${normalName()}, each category has a chance of one in three.${mapNote(atlas)}` +
        (report.palette === "wetness" ? " Places that are dry in this season have no terciles." : ""),
      paint: paintField(atlas, tercileField(atlas, lead)),
    }),
  });
}

/** The normal of past times, as far as a lead falls on the same date of another year. */
function pastNormal({ history, normal }, time) {
  if (report.seasonal) return history.time.map(() => normal[0]);
  const date = (seconds) => d3.utcFormat("%m-%d %H")(new Date(1000 * seconds));
  const byDate = new Map(time.map((seconds, i) => [date(seconds), normal[i]]));
  return history.time.map((seconds) => byDate.get(date(seconds)));
}

function departures(values, normals) {
  return Array.from(values, (value, i) => (known(value) && known(normals[i]) ? value - normals[i] : NaN));
}

function plumeSeries(plume, time, asAnomaly) {
  const ahead = (values) => (asAnomaly ? departures(values, plume.normal) : values);
  const { history } = plume;
  const past = asAnomaly ? departures(history.value, pastNormal(plume, time)) : history.value;
  const single = time.length === 1 ? "points" : undefined;
  const series = [
    { name: "Observed", x: history.time, y: past, colour: colours.observed, marks: true, weight: 1.5 },
    { name: report.words.normal, x: time, y: ahead(plume.normal), colour: colours.climatology, style: single ?? "dashed" },
    { name: "Persistence", x: time, y: ahead(plume.persistence), colour: colours.persistence, style: single ?? "dotted" },
    { name: "Forecast", x: time, y: ahead(plume.mean), lower: ahead(plume.lower), upper: ahead(plume.upper),
      band: "80% interval", colour: colours.model, style: single, marks: true, weight: 2.5 },
  ];
  if (report.seasonal) {
    const x = [history.time[0] ?? time[0], time[0]];
    series.splice(1, 2, { ...series[1], x, y: x.map(() => series[1].y[0]), style: "dashed" });
  } else if (!single && known(past.at(-1))) {
    // The plume opens from the last observation.
    const plumed = series.at(-1);
    for (const part of ["y", "lower", "upper"]) if (plumed[part].length > 0) plumed[part] = [past.at(-1), ...plumed[part]];
    Object.assign(plumed, { x: [history.time.at(-1), ...time], bare: 1 });
  }
  return series.filter(({ y }) => y.some(known)).filter(({ name }) => !(asAnomaly && name === report.words.normal));
}

function plumeControl({ plumes }) {
  return { label: "Series", options: plumes.map((plume) => plume.name) };
}

function lastObserved({ stopped }) {
  return stopped ? `last observed ${stopped}` : "";
}

function addPlume(parent, forecast, wide) {
  const { plumes, time, init, omitted } = forecast;
  const anomalyKnown = report.opensOnAnomalies && pastNormal(plumes[0], time).every(known);
  addFigure(parent, {
    wide,
    controls: {
      series: plumeControl(forecast),
      anomaly: { label: "As", options: ["Values", "Anomalies"], initial: Number(anomalyKnown) },
    },
    view: ({ series, anomaly }) => ({
      title: `${plumes[series].name}: forecast${anomaly ? " anomaly" : ""}`,
      subtitle: joinParts(report.variable, `${report.model}, ${lastObserved(plumes[series]) || `from data to ${init}`}`),
      caption: (plumes[series].lower.some(known) ? "Four outcomes in five should fall within the interval." : "No interval is issued for this series.") +
        (omitted ? ` ${omitted} more series are in the forecast file.` : ""),
      paint: (group, width) => lineChart(group, width, {
        across: { time: true },
        up: { label: withUnits(anomaly ? "Anomaly" : "", report.units) || report.variable },
        series: plumeSeries(plumes[series], time, anomaly),
        rule: anomaly ? 0 : NaN,
      }),
    }),
  });
}

function addPlumeTable(parent, forecast, wide) {
  addTable(parent, {
    wide,
    controls: { series: plumeControl(forecast) },
    view({ series }) {
      const { name, mean, lower, upper, normal, chances } = forecast.plumes[series];
      const anomaly = departures(mean, normal);
      // As many decimals as tell the forecast from its bounds and from normal.
      const size = d3.max([...departures(upper, lower), ...anomaly], Math.abs) || d3.max(mean, Math.abs) || 1;
      const places = Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(size))));
      const fixed = (title, values) => ({ title, values, format: (value) => formatFixed(value, places) });
      const columns = [
        fixed("Mean", mean), fixed("Anomaly", anomaly), fixed("10%", lower), fixed("90%", upper),
        ...chances.map((chance) => ({ ...chance, format: formatPercent })),
      ].filter(({ values }) => values.some(known));
      return {
        title: joinParts(withUnits(`${name} in figures`, report.units), lastObserved(forecast.plumes[series])),
        header: ["Valid", ...columns.map(({ title }) => title)],
        rows: forecast.valid.map((label, i) => [label.replaceAll(" ", "\u00a0"), ...columns.map(({ values, format }) => format(values[i]))]),
      };
    },
  });
}

function addTercileBars(parent, forecast) {
  addFigure(parent, {
    controls: { series: plumeControl(forecast) },
    view({ series }) {
      const { name, chances } = forecast.plumes[series];
      const rows = categories.map(({ name: category, colour }, i) => {
        const value = chances[i]?.values[0];
        return { name: category, colour, value: known(value) ? 100 * value : NaN, text: formatPercent(value) };
      });
      return {
        title: `${name}: tercile chances, ${forecast.valid[0]}`,
        subtitle: joinParts(report.variable, report.model, lastObserved(forecast.plumes[series])),
        caption: `In ${normalName()}, each category has a chance of one in three. A dry season has no terciles.`,
        paint: (group, width) => barList(group, width, { rows, label: "Chance (%)" }),
      };
    },
  });
}

function drawForecast(parent, forecast) {
  const { atlas, plumes } = forecast;
  const mapped = atlas && isMappable(atlas.space), tercileMap = mapped && ["below", "near", "above"].every((key) => layerOf(atlas, key));
  if (report.seasonal && tercileMap) {
    addTercileMap(parent, forecast, false);
    addScoreMap(parent, { first: "rpss", wide: false });
  }
  const asField = mapped || atlas?.space.kind === "curve";
  if (asField) addForecastMap(parent, forecast);
  const terciles = () => !report.seasonal && tercileMap && addTercileMap(parent, forecast, isWide(atlas));
  if (mapped && !isWide(atlas)) terciles();
  const bars = report.seasonal && plumes.some(({ chances }) => chances[0]?.key === "below");
  addPlume(parent, forecast, !asField && !bars);
  if (bars) addTercileBars(parent, forecast);
  addPlumeTable(parent, forecast, !mapped);
  if (mapped && isWide(atlas)) terciles();
}
