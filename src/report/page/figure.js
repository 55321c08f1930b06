// A figure is one self-contained SVG, so that what is saved is what is seen, with controls around it.

const look = {
  font: '"Helvetica Neue", Arial, "Liberation Sans", "DejaVu Sans", sans-serif',
  ink: "#1b2733",
  muted: "#566573",
  grid: "#e8ecef",
  blank: report.bulletin && !report.ocean ? "#edf1f4" : "#d4d7da",
  hatch: "#aab2b9",
};

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size = 12, weight = "normal") {
  ruler.font = `${weight} ${size}px ${look.font}`;
  return ruler.measureText(text).width;
}

function shorten(text, width, size = 12, weight = "normal") {
  let kept = Array.from(text);
  if (textWidth(text, size, weight) <= width) return text;
  while (kept.length > 1 && textWidth(`${kept.join("")}…`, size, weight) > width) kept = kept.slice(0, -1);
  return `${kept.join("")}…`;
}

/** Appends an element with attributes. */
function add(parent, name, attributes = {}) {
  const element = parent.append(name);
  for (const [key, value] of Object.entries(attributes)) element.attr(key, value);
  return element;
}

function shifted(parent, x, y) {
  return add(parent, "g", { transform: `translate(${x},${y})` });
}

/** Writes text in lines from `top` down, and returns where it ends. */
function paragraph(parent, text, { top, width, size, weight = "normal", fill = look.ink }) {
  const lines = [];
  for (const word of text.split(" ").filter(Boolean)) {
    const fits = lines.length > 0 && textWidth(`${lines.at(-1)} ${word}`, size, weight) <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : shorten(word, width, size, weight));
  }
  lines.forEach((line, i) =>
    add(parent, "text", { y: top + size * (1 + 1.35 * i), "font-size": size, "font-weight": weight, fill }).text(line));
  return top + lines.length * size * 1.35;
}

/** Each control is {label, options, slider, initial}. Returns the chosen index of each, by key, kept up to date. */
function addControls(parent, controls, changed) {
  const bar = add(parent, "div", { class: "controls" });
  const state = {};
  for (const [key, { label, options, slider, initial = 0 }] of Object.entries(controls)) {
    state[key] = Math.max(initial, 0);
    if (options.length < 2) continue;
    const holder = bar.append("label").text(label);
    const input = slider ? add(holder, "input", { type: "range", min: 0, max: options.length - 1 }) : holder.append("select");
    if (!slider) options.forEach((option, value) => add(input, "option", { value }).text(option));
    const current = () => options[state[key]].replace(`${label} `, "");
    const shown = slider ? holder.append("output").text(current()) : null;
    input.attr("name", key).property("value", state[key]).on("input", () => {
      state[key] = Number(input.property("value"));
      shown?.text(current());
      changed();
    });
  }
  return state;
}

/**
 * `view(state)` gives {title, subtitle, caption, paint}. `paint(group, width, readout)` draws below the title, and
 * returns the height that it took.
 */
function addFigure(parent, { wide = false, controls = {}, view }) {
  const figure = parent.append("figure").classed("wide", wide);
  const state = addControls(figure, controls, draw);
  const holder = figure.append("div");
  const svg = add(holder, "svg", { role: "img", "font-family": look.font, "font-size": 12, fill: look.ink });
  const caption = figure.append("figcaption");
  const actions = add(figure, "div", { class: "actions" });
  const readout = add(actions, "span", { class: "readout" });
  for (const [format, save] of [["SVG", saveSvg], ["PNG", savePng]])
    add(actions, "button", { type: "button" }).text(`Save ${format}`).on("click", () => save(svg.node()));

  let width = 0;
  function draw() {
    width = holder.node().clientWidth;
    const shown = view(state);
    svg.attr("aria-label", joinParts(shown.title, shown.subtitle)).selectAll("*").remove();
    let top = paragraph(svg, shown.title, { top: 0, width, size: 15, weight: "bold" });
    const subtitle = joinParts(report.simulated && "SIMULATED DATA", shown.subtitle);
    top = paragraph(svg, subtitle, { top, width, size: 12, fill: look.muted }) + 8;
    const height = Math.ceil(top + shown.paint(shifted(svg, 0, top), width, (text) => readout.text(text)));
    svg.attr("width", width).attr("height", height).attr("viewBox", `0 0 ${width} ${height}`);
    caption.text(shown.caption ?? "");
  }
  // Drawing changes the height, which an observer must not do while it is being told of sizes.
  const redrawIfResized = () => holder.node().clientWidth !== width && holder.node().clientWidth > 0 && draw();
  new ResizeObserver(() => setTimeout(redrawIfResized)).observe(holder.node());
}

/** `view(state)` gives {title, caption, header, rows}. */
function addTable(parent, { wide = false, controls = {}, view, isNumber = (column) => column > 0 }) {
  const card = add(parent, "div", { class: "card" }).classed("wide", wide);
  const state = addControls(card, controls, draw);
  const heading = card.append("h3");
  const table = add(card, "div", { class: "scroll", tabindex: 0 }).append("table");
  const note = card.append("p");
  function draw() {
    const { title, caption = "", header, rows } = view(state);
    heading.text(title);
    note.text(caption);
    table.selectAll("*").remove();
    const addRow = (section, cells, tag) =>
      section.append("tr").selectAll(tag).data(cells).join(tag).text(String).classed("number", (_, i) => isNumber(i));
    addRow(table.append("thead"), header, "th");
    const body = table.append("tbody");
    for (const row of rows) addRow(body, row, "td");
  }
  draw();
}

/** Widens a half-width card that has no partner for its row. */
function fillRows(section) {
  const halves = section.selectAll(":scope > :not(.wide)").nodes();
  if (halves.length % 2 === 1) halves.at(-1).classList.add("wide");
}
