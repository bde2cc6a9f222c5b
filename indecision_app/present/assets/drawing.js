// Making elements and saving them. Everything that these scripts draw was computed in Python, and text from users is
// only ever set as textContent.

const SVG = "http://www.w3.org/2000/svg";
const DASHES = { dash: "7 4", dot: "2 3", dashdot: "7 3 2 3", longdash: "12 4" };
const [REVIEW, MISTAKE, NEUTRAL, INK] = ["#e0a800", "#d62839", "#7d8590", "#1b1f24"];
let idCount = 0;

function element(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent.namespaceURI === SVG;
  const node = inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// Python wraps the numbers to stress in a control character that it strips from users' text.
function stressed(parent, text) {
  text.split("\x1f").forEach((part, i) => element(parent, i % 2 ? "b" : "span", {}, part));
}

const nearest = (values, goal) =>
  values.reduce((best, value, i) => (Math.abs(value - goal) < Math.abs(values[best] - goal) ? i : best), 0);

function hatch(svg, colour) {
  const size = { width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  const pattern = element(svg, "pattern", { id: `ind-${idCount++}`, ...size });
  element(pattern, "rect", { width: 5, height: 5, fill: colour, "fill-opacity": 0.45 });
  element(pattern, "rect", { width: 2, height: 5, fill: colour });
  return `url(#${pattern.id})`;
}

function faintHatch(svg, colour) {
  const pattern = element(svg, "pattern", { id: `ind-${idCount++}`, width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" });
  element(pattern, "rect", { width: 1.2, height: 7, fill: colour, "fill-opacity": 0.75 });
  return `url(#${pattern.id})`;
}

function symbol(svg, shape, x, y, size) {
  const r = size * 1.25;
  const style = { fill: shape === "dot" ? "currentColor" : "none", stroke: "currentColor", "stroke-width": 2 };
  if (shape === "diamond") element(svg, "path", { d: `M${x - r} ${y}l${r} ${-r}l${r} ${r}l${-r} ${r}z`, ...style });
  else element(svg, "circle", { cx: x, cy: y, r: size, ...style });
}

function label(svg, text, x, y, anchor = "middle", style = {}) {
  return element(svg, "text", { x, y, "text-anchor": anchor, fill: "currentColor", "font-size": 13, ...style }, text);
}

function save(content, type, name) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function saveCsv(rows, name) {
  const cell = (value) => (typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : (value ?? ""));
  save("\ufeff" + rows.map((row) => row.map(cell).join(",")).join("\r\n"), "text/csv", `${name}.csv`);
}

// A picture that stands alone, on white, under its title. `draw` fills it and returns its size.
async function standalone(title, draw) {
  const picture = element(document.createElement("div"), "svg", { color: INK, "font-family": "sans-serif" });
  element(picture, "rect", { width: "100%", height: "100%", fill: "white" });
  label(picture, title.split(/: (?:click|drag)/)[0], 8, 20, "start", { "font-size": 15, "font-weight": 600 });
  const [drawn, tall] = await draw(element(picture, "g", { transform: "translate(0 30)" }));
  const [width, height] = [Math.max(drawn, 16 + 7.6 * picture.children[1].textContent.length), tall + 30];
  Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` }).forEach((pair) => picture.setAttribute(...pair));
  return new XMLSerializer().serializeToString(picture);
}

async function savePng(svg, name) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => save(blob, "image/png", `${name}.png`));
}

// `owner` has a `name`, and gives its `rows()` and its `svg()`.
function titledFigure(parent, owner) {
  const figure = element(parent, "figure", { class: "ind-figure" });
  const caption = element(figure, "figcaption");
  const title = element(caption, "span", { class: "ind-title" });
  const ways = {
    "Data (CSV)": () => saveCsv(owner.rows(), owner.name),
    "Drawing (SVG)": async () => save(await owner.svg(), "image/svg+xml", `${owner.name}.svg`),
    "Image (PNG)": async () => savePng(await owner.svg(), owner.name),
  };
  const menu = element(caption, "details", { class: "ind-downloads" });
  element(menu, "summary", { title: "Download this chart", "aria-label": "Download this chart" }, "⋯");
  const list = element(menu, "div");
  for (const [text, action] of Object.entries(ways)) {
    element(list, "button", { type: "button" }, text).onclick = () => {
      menu.open = false;
      action();
    };
  }
  menu.onkeydown = (event) => event.key === "Escape" && (menu.open = false);
  return [figure, title];
}

addEventListener("pointerdown", (event) => {
  for (const menu of document.querySelectorAll(".ind-downloads[open]")) menu.open = menu.contains(event.target);
}, true);
