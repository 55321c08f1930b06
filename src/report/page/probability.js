// How far the forecast's probabilities can be believed.

/** `view(diagrams, score)` gives the title, caption and paint for one region and lead. */
function addDiagram(parent, view) {
  addFigure(parent, {
    controls: { region: regionControl(), lead: leadControl() },
    view({ region: index, lead }) {
      const region = report.regions[index];
      return { subtitle: scope(region, lead), ...view(region.diagrams[lead], (metric) => scoreOf(region, "model", metric, lead)) };
    },
  });
}

function unitSquare(group, width, across, up, series, height) {
  const diagonal = { x: [0, 1], y: [0, 1], colour: "#9aa5af", style: "dashed", weight: 1 };
  return lineChart(group, width, {
    across: { label: across, domain: [0, 1] },
    up: { label: up, domain: [0, 1] },
    series: [diagonal, ...series],
    height,
  });
}

function rocView(diagrams, score) {
  const series = diagrams.categories.map(({ falseAlarms, hits }, i) => {
    const { key, name, colour } = categories[i];
    return { name: `${name} (${formatFixed(score(`roc_area_${key}`), 2)})`, x: falseAlarms, y: hits, colour };
  });
  return {
    title: "ROC curves and their areas",
    caption: "Hits against false alarms, as the chance needed for a warning falls. The diagonal, with area 0.5, is guessing.",
    paint: (group, width) => unitSquare(group, width, "False alarm rate", "Hit rate", series, Math.min(360, width - 70)),
  };
}

function reliabilityView(diagrams) {
  const series = diagrams.categories.map(({ probability, frequency }, i) =>
    ({ name: categories[i].name, x: probability, y: frequency, colour: categories[i].colour, marks: true }));
  const shares = diagrams.categories.map(({ share }, i) => ({ y: share, colour: categories[i].colour }));
  return {
    title: "Reliability and sharpness",
    caption: "On the diagonal, events happen as often as forecast. The bars show how often each chance was issued; points over short bars are noisy.",
    paint(group, width) {
      const top = unitSquare(group, width, "", "Observed frequency", series, 240);
      return top + histogram(shifted(group, 0, top), width, {
        across: { label: "Forecast probability", domain: [0, 1] },
        up: { label: "Share", format: d3.format(".1f") },
        series: shares,
        height: 85,
      });
    },
  };
}

function rankView({ ranks, rankCount }, score) {
  return {
    title: "Rank histogram",
    caption: `Where the observations fell within the forecast distribution; ${formatPercent(score("coverage_80"))} were inside ` +
      "the 80% interval. Flat is calibrated, a U is overconfident, a dome is too cautious, and a slope is bias.",
    paint: (group, width) => histogram(group, width, {
      across: { label: "Place in the forecast distribution", domain: [0, 1] },
      up: { label: "Share of observations" },
      series: [{ y: ranks, colour: hues[5] }],
      rule: 1 / rankCount,
    }),
  };
}

function drawProbabilities(parent) {
  const [pooled] = domain.diagrams;
  // A stored model keeps its scores, but no diagrams.
  if (!pooled) return;
  if (pooled.ranks.length > 0) addDiagram(parent, rankView);
  if (pooled.categories.length > 0) for (const view of [rocView, reliabilityView]) addDiagram(parent, view);
}
