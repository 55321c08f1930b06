// The headline figures and the evidence section. Lists of scores by lead start with all leads together.

const references = ["climatology", "persistence"].filter((name) => name !== report.model);
const manyLeads = report.leads.length > 2;
const domain = report.regions[0];

const regionName = (region) => (region === domain ? "Whole domain" : region.name);
const leadName = (slot) => (slot === 0 ? "All leads" : `Lead ${report.leads[slot]}`);
const capitalised = (name) => name[0].toUpperCase() + name.slice(1);
const scoreOf = (region, source, metric, slot) => region[source][metric]?.[slot] ?? NaN;
const byLead = (region, source, metric) => d3.range(1, report.leads.length).map((slot) => scoreOf(region, source, metric, slot));
const metricLabel = (metric) => withUnits(metric.title, metric.hasUnits ? report.units : "");
const formatScore = (metric, value) => (metric.hasUnits ? formatNumber(value, 4) : formatFixed(value, 3));
const scoredMetrics = report.metrics.filter(({ name }) => report.regions.some((region) => region.model[name]));

function regionControl(initial = 0) {
  return { label: "Region", options: report.regions.map(regionName), initial };
}

function leadControl() {
  return { label: "Lead", options: manyLeads ? report.leads.map((_, slot) => leadName(slot)) : [], slider: true };
}

function metricControl(metrics, first) {
  return { label: "Score", options: metrics.map(({ title }) => title), initial: metrics.findIndex(({ name }) => name === first) };
}

/** What was scored, for a subtitle. */
function scope(region, slot) {
  return joinParts(report.variable, report.regions.length > 1 && region && regionName(region),
    manyLeads && slot !== undefined && leadName(slot), `${report.issues} hindcasts by ${report.model}`);
}

function drawHeadline(parent) {
  const pooled = (metric, source = "model") => scoreOf(domain, source, metric, 0);
  const skill = (name) => {
    const [value, lower, upper] = ["", "_lower", "_upper"].map((part) => pooled(`skill_${name}${part}`));
    return [`Skill against ${name}`, value, formatFixed(value, 2),
      known(lower) ? `95%: ${formatFixed(lower, 2)} to ${formatFixed(upper, 2)}` : "too few cases for an interval"];
  };
  const tiles = [
    [withUnits("RMSE", report.units), pooled("rmse"), formatNumber(pooled("rmse")),
      references.map((name) => `${name} ${formatNumber(pooled("rmse", name))}`).join(", ")],
    ...references.map(skill),
    ["Anomaly correlation", pooled("acc"), formatFixed(pooled("acc"), 2), manyLeads ? "all leads together" : "1 is perfect"],
    ["RPSS of the terciles", known(pooled("rmse")) ? NaN : pooled("rpss"), formatFixed(pooled("rpss"), 2), "0 is a third for each"],
    ["Inside the 80% interval", pooled("coverage_80"), formatPercent(pooled("coverage_80")), "of the observations"],
  ];
  for (const [name, , text, note] of tiles.filter(([, value]) => known(value))) {
    const tile = add(parent, "div", { class: "card" });
    tile.append("span").text(name);
    tile.append("b").text(text);
    tile.append("small").text(note);
  }
}

function leadChart(label, series, rule) {
  return (group, width) => lineChart(group, width, {
    across: { label: report.leadLabel, integer: true },
    up: { label },
    series: series.filter(({ y }) => y.some(known)).map((one) => ({ x: report.leads.slice(1), ...one })),
    rule,
  });
}

function addScoreByLead(parent, first, firstRegion) {
  addFigure(parent, {
    controls: { metric: metricControl(scoredMetrics, first), region: regionControl(firstRegion) },
    view(state) {
      const metric = scoredMetrics[state.metric], region = report.regions[state.region];
      const series = [
        { name: report.model, y: byLead(region, "model", metric.name), colour: colours.model, marks: true, weight: 2.5 },
        ...references.map((name) => ({ name: capitalised(name), y: byLead(region, name, metric.name), colour: colours[name],
          style: name === "climatology" ? "dashed" : "dotted" })),
      ];
      return {
        title: `${metric.title} by lead`,
        subtitle: scope(region),
        caption: `A perfect forecast scores ${metric.perfect}.`,
        paint: leadChart(withUnits("Score", metric.hasUnits ? report.units : ""), series, metric.palette === "value" ? NaN : metric.centre),
      };
    },
  });
}

function addSkillIntervals(parent) {
  addFigure(parent, {
    controls: { region: regionControl() },
    view(state) {
      const region = report.regions[state.region], label = "Mean squared skill score";
      const series = references.map((name) => {
        const [y, lower, upper] = ["", "_lower", "_upper"].map((part) => byLead(region, "model", `skill_${name}${part}`));
        return { name: `Against ${name}`, y, lower, upper, colour: colours[name], marks: true };
      });
      const rows = series.map(({ name, y, lower, upper, colour }) =>
        ({ name, colour, value: y[0], lower: lower[0], upper: upper[0], text: formatFixed(y[0], 2) }));
      return {
        title: "Skill, with 95% intervals",
        subtitle: scope(region),
        caption: "The share of a reference's squared error that the forecast removes. Where the interval holds zero, the " +
          "two cannot be told apart. Intervals are from a block bootstrap over the hindcasts.",
        paint: manyLeads ? leadChart(label, series, 0) : (group, width) => barList(group, width, { rows, label }),
      };
    },
  });
}

function addErrorSplit(parent) {
  const parts = [["rmse", "Whole error"], ["rmse_dynamics", "Dynamics"], ["rmse_truncation", "Truncation"]];
  addFigure(parent, {
    view: () => ({
      title: "Where the error lies",
      subtitle: scope(domain),
      caption: "Dynamics is the error within the retained modes, and truncation the error outside them. Their squares add up to about the whole.",
      paint: leadChart(withUnits("RMSE", report.units),
        parts.map(([metric, name], i) => ({ name, y: byLead(domain, "model", metric), colour: hues[i], marks: true })), 0),
    }),
  });
}

function addScoreMap(parent, { first, wide }) {
  const atlas = report.scoreAtlas;
  if (!atlas) return;
  addFigure(parent, {
    wide: wide ?? isWide(atlas),
    controls: {
      metric: { label: "Score", options: atlas.layers.map(({ title }) => title), initial: atlas.layers.indexOf(layerOf(atlas, first)) },
      lead: { label: "Lead", options: atlas.frames, slider: true },
    },
    view({ metric, lead }) {
      const layer = atlas.layers[metric], isGreen = layer.palette === "skill" && atlas.space.kind !== "curve";
      return {
        title: layer.title,
        subtitle: joinParts(atlas.frames[lead], scope()),
        caption: `Each ${report.words.place}'s own hindcasts.${isGreen ? " Green has skill; purple has none." : ""}${mapNote(atlas)}`,
        paint: paintField(atlas, layerField(atlas, layer, lead)),
      };
    },
  });
}

function addTrack(parent) {
  const { leads, series, omitted } = report.tracks;
  addFigure(parent, {
    wide: true,
    controls: {
      series: { label: "Series", options: series.map(({ name }) => name) },
      anomaly: { label: "As", options: ["Values", "Anomalies"], initial: Number(report.opensOnAnomalies) },
      lead: { label: "Lead", options: leads.map(({ lead }) => `Lead ${lead}`), slider: true },
    },
    view(state) {
      const track = series[state.series], { lead, time: x } = leads[state.lead];
      const raw = (part) => Array.from(frameOf(track[part], state.lead, x.length));
      const values = (part) => (state.anomaly ? departures(raw(part), raw("climatology")) : raw(part));
      const lines = [
        { name: "Observed", x, y: values("observed"), colour: colours.observed, marks: true, weight: 1.5 },
        { name: "Hindcast", x, y: values("mean"), lower: values("lower"), upper: values("upper"), band: "80% interval", colour: colours.model, marks: true },
        { name: "Climatology", x, y: values("climatology"), colour: colours.climatology, style: "dashed", weight: 1.5 },
      ];
      return {
        title: `${track.name}: predicted and observed`,
        subtitle: joinParts(manyLeads && `Lead ${lead}`, scope()),
        caption: `Each hindcast is drawn at the time that it was for.${omitted ? ` These are the latest ${x.length}.` : ""}`,
        paint: (group, width) => lineChart(group, width, {
          across: { time: true },
          up: { label: withUnits(state.anomaly ? "Anomaly" : "", report.units) || report.variable },
          series: state.anomaly ? lines.slice(0, 2) : lines,
          rule: state.anomaly ? 0 : NaN,
        }),
      };
    },
  });
}

function addStartMonths(parent) {
  const metrics = scoredMetrics.filter(({ name }) => domain.months[name]);
  const months = d3.range(12).filter((month) => domain.months.rmse[month]);
  addFigure(parent, {
    controls: { metric: metricControl(metrics, "acc"), region: regionControl(Math.min(1, report.regions.length - 1)) },
    view(state) {
      const metric = metrics[state.metric], region = report.regions[state.region], columns = report.leads.slice(1);
      const values = months.map((month) => columns.map((_, i) => region.months[metric.name]?.[month]?.[i + 1] ?? NaN));
      const rows = months.map((month) => d3.utcFormat("%b")(Date.UTC(2001, month)));
      const scale = colourScale(values.flat(), metric);
      return {
        title: `${metric.title} by start month`,
        subtitle: scope(region),
        caption: "The start month is that of the last observation used. Each row rests on that month's hindcasts alone.",
        paint: (group, width) => heatMap(group, width, { rows, columns, values, scale, label: report.leadLabel, scaleLabel: metricLabel(metric) }),
      };
    },
  });
}

function addScoreTable(parent) {
  addTable(parent, {
    controls: { region: regionControl(), lead: leadControl() },
    view({ region: index, lead }) {
      const region = report.regions[index];
      return {
        title: "All scores",
        caption: scope(region, lead),
        header: ["Score", report.model, ...references.map(capitalised), "Perfect"],
        rows: scoredMetrics.filter(({ name }) => region.model[name]).map((metric) => [metricLabel(metric),
          ...["model", ...references].map((source) => formatScore(metric, scoreOf(region, source, metric.name, lead))), metric.perfect]),
      };
    },
  });
}

function drawEvidence(parent) {
  if (!domain.model.rmse) {
    if (!domain.model.rpss) return;
    addScoreMap(parent, { first: "rpss" });
    drawProbabilities(parent);
    addScoreTable(parent);
    return;
  }
  if (manyLeads) addScoreByLead(parent, "rmse", 0);
  addSkillIntervals(parent);
  // The map opens at the first lead, against the reference that is harder to beat there.
  const harder = references[d3.scan(references.map((name) => scoreOf(domain, name, "rmse", 1))) ?? 0];
  addScoreMap(parent, { first: `skill_${harder}` });
  // With a forecast, this one stands beside the tercile map.
  if (report.seasonal && !report.forecast) addScoreMap(parent, { first: "rpss" });
  for (const first of ["pearson", "spearman"]) if (layerOf(report.scoreAtlas, first)) addScoreMap(parent, { first });
  if (layerOf(report.scoreAtlas, "mae")) addScoreMap(parent, { first: "mae" });
  if (report.tracks.series.length > 0) addTrack(parent);
  if (manyLeads) addScoreByLead(parent, "acc", Math.min(1, report.regions.length - 1));
  if (domain.months.rmse) addStartMonths(parent);
  // With as many modes as places, nothing is truncated.
  if (scoreOf(domain, "model", "rmse_truncation", 0) > 1e-3 * domain.model.rmse[0]) addErrorSplit(parent);
  drawProbabilities(parent);
  addScoreTable(parent);
}
