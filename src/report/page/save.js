// Saving a figure as a file.

/** The figure on a white ground with a margin. */
function standalone(svg) {
  const margin = 16;
  const [width, height] = ["width", "height"].map((side) => Number(svg.getAttribute(side)) + 2 * margin);
  const copy = d3.select(svg.cloneNode(true)).attr("width", width).attr("height", height)
    .attr("viewBox", `${-margin} ${-margin} ${width} ${height}`);
  add(copy, "rect", { x: -margin, y: -margin, width, height, fill: "#fff" }).lower();
  // Names from users' files may hold control characters, which XML forbids.
  const text = new XMLSerializer().serializeToString(copy.node()).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f]/g, " ");
  return { width, height, blob: new Blob([text], { type: "image/svg+xml" }) };
}

function download(svg, blob, extension) {
  const link = document.createElement("a");
  const words = svg.getAttribute("aria-label").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  link.download = `${words.join("-").slice(0, 80)}.${extension}`;
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function saveSvg(svg) {
  download(svg, standalone(svg).blob, "svg");
}

async function savePng(svg) {
  const sharpness = 2;
  const { width, height, blob } = standalone(svg);
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: sharpness * width, height: sharpness * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => download(svg, png, "png"));
}
