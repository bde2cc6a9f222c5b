// What follows a slider, drawn on a layer above a chart: bands, hatched mistakes, lines, points and labels.

function drawMarks(layer, map, spec, marks) {
  const { x, y, left, top, wide, tall, width, height } = map;
  const box = ([from, to]) => ({ x: x(from), y: 0, width: Math.max(x(to) - x(from), 0.5), height: tall });
  const shade = (share) => ({ fill: REVIEW, "fill-opacity": 0.08 + 0.2 * share, stroke: REVIEW, "stroke-dasharray": share < 1 ? "3 3" : "" });
  layer.replaceChildren();
  Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` }).forEach((pair) => layer.setAttribute(...pair));
  const clipped = element(layer, "svg", { x: left, y: top, width: wide, height: tall });
  const free = element(layer, "g", { transform: `translate(${left} ${top})` });

  function heading(span, text, style) {
    const area = box(span);
    if (6.2 * text.length < area.width + 4) label(free, text, area.x + area.width / 2, -6, "middle", style);
  }

  for (const mark of marks) {
    if (mark.band) {
      element(clipped, "rect", { ...box(mark.band), y: -1, height: tall + 2, ...shade(mark.share), class: "ind-band" });
      heading(mark.band, mark.label, { "font-weight": 600 });
    } else if (mark.zone) {
      heading(mark.zone, mark.label, { opacity: 0.75 });
    } else if ("edge" in mark) {
      element(clipped, "path", { d: `M${x(mark.edge)} 0v${tall}`, stroke: REVIEW, "stroke-width": 1.5 });
    } else if (mark.under !== undefined) {
      const trace = spec.data[mark.under];
      const clip = element(clipped, "clipPath", { id: `ind-${idCount++}` });
      mark.spans.forEach((span) => element(clip, "rect", box(span)));
      const outline = `${linePath(map, trace.x, trace.y)}V${tall}H${x(trace.x[0])}z`;
      element(clipped, "path", { d: outline, fill: hatch(clipped, MISTAKE), "clip-path": `url(#${clip.id})` });
    } else if (mark.polygon) {
      element(clipped, "path", { d: linePath(map, ...mark.polygon) + "z", ...shade(1) });
    } else if (mark.line) {
      const style = { fill: "none", stroke: mark.colour ?? "currentColor", "stroke-width": mark.colour ? 2.5 : 1.2 };
      element(clipped, "path", { d: linePath(map, ...mark.line), ...style, "stroke-dasharray": DASHES[mark.dash] ?? "" });
      const [across, down] = [Math.min(x(mark.line[0].at(-1)), wide), y(mark.line[1].at(-1))];
      const anchor = across > wide - 30 ? "end" : across < 30 ? "start" : "middle";
      if (mark.label && down >= 0 && down <= tall) label(free, mark.label, across, down < 16 || (anchor === "start" && down < tall - 16) ? down + 14 : down - 5, anchor);
    } else if (mark.point) {
      const [across, down] = [x(mark.point[0]), y(mark.point[1])];
      const group = element(free, "g", { class: "ind-point", ...(mark.colour ? { color: mark.colour } : {}) });
      const size = ["frame", "limits"].includes(spec.click) && mark.shape === "dot" ? 7 : marks.length > 20 ? 3.5 : 5;
      if (across >= -1 && across <= wide + 1 && down >= -1 && down <= tall + 1) symbol(group, mark.shape, across, down, size);
    }
  }
  drawThresholds(free, map, marks.filter((mark) => "edge" in mark));
  for (const { text, at, colour, anchor = "middle" } of spec.labels) {
    const lines = text.split("\n");
    const style = { fill: colour, "font-weight": 600, class: spec.layout.images ? "ind-bare" : "" };
    lines.forEach((line, i) => label(free, line, x(at[0]), y(at[1]) + 4 + 15 * (i - (lines.length - 1) / 2), anchor, style));
  }
  drawPins(free, map, spec.pins);
}

// Each value goes beside its edge, outside the band if there is room. One that would run into another is left out.
function drawThresholds(svg, { x, wide }, edges) {
  let taken = -Infinity;
  edges.forEach(({ edge, way, label: text }, i) => {
    if (edges[i - 1]?.edge === edge) return;
    const [at, length, gap] = [x(edge), 7 * text.length, edges[i + 1]?.edge === edge ? 21 : 12];
    const toLeft = at + gap + length > wide || (way === "start" && at - gap - length > Math.max(taken, 0));
    const start = toLeft ? at - gap - length : at + gap;
    const row = start < taken ? 1 : 0;
    if (row && edges.length > 2) return;
    const style = { "font-size": 12, class: "ind-threshold" };
    label(svg, text, toLeft ? at - gap : at + gap, 12 + 20 * row, toLeft ? "end" : "start", style);
    taken = start + length + 4;
  });
}

// A pin that lies off the chart is held at its border, and drawn fainter.
function drawPins(svg, { x, y, wide, tall }, pins) {
  for (const { letter, at } of pins) {
    const [across, down] = [Math.max(0, Math.min(wide, x(at[0]))), Math.max(0, Math.min(tall, y(at[1])))];
    const off = Math.hypot(across - x(at[0]), down - y(at[1])) > 1;
    const pin = element(svg, "g", { class: "ind-pin", "data-pin": letter, opacity: off ? 0.55 : 1 });
    element(pin, "circle", { cx: across, cy: down, r: 9.5, fill: "white", stroke: INK, "stroke-width": 1.5 });
    label(pin, letter, across, down + 4.5, "middle", { fill: INK, "font-weight": 700, class: "ind-bare" });
  }
  // The rule on screen stays in sight, as a ring round any pin that it is on.
  for (const point of pins.length ? svg.querySelectorAll(".ind-point circle[r='7']") : []) {
    const [cx, cy] = ["cx", "cy"].map((name) => point.getAttribute(name));
    element(svg, "circle", { cx, cy, r: 12.5, fill: "none", stroke: "currentColor", "stroke-width": 2 });
  }
}
