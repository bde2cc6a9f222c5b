// Two ways to draw a chart's axes and traces, each giving the same map from values to pixels. The charts that lead are
// plain SVG, which is redrawn within a frame and does not wait for Plotly's script. Plotly draws all the others.

function linePath({ x, y }, xs, ys) {
  const step = (value, i) => `${i && ys[i - 1] !== null && xs[i - 1] !== null ? "L" : "M"}${x(value).toFixed(1)} ${y(ys[i]).toFixed(1)}`;
  return xs.map((value, i) => (ys[i] === null || value === null ? "" : step(value, i))).join("");
}

class PlainAxes {
  constructor(parent) {
    this.node = element(parent, "svg", { class: "ind-plot" });
  }

  draw({ data, layout, ticks }, width, height) {
    const [[x0, x1], [y0, y1]] = [layout.xaxis.range, layout.yaxis.range];
    const left = ticks[1].length ? 12 + 7 * Math.max(...ticks[1].map(([, text]) => text.length)) : 6;
    const bare = layout.xaxis.visible === false;
    const titled = Boolean(layout.xaxis.title.text);
    const [top, wide] = [titled ? 22 : 6, width - left - (ticks[1].length ? 20 : 8)];
    const tall = height - top - (titled ? 38 : bare ? 6 : 24);
    const map = {
      left, top, wide, tall, width, height,
      x: (value) => ((value - x0) / (x1 - x0)) * wide,
      y: (value) => ((y1 - value) / (y1 - y0)) * tall,
      valueAt: (across, down) => [x0 + (across / wide) * (x1 - x0), y1 - (down / tall) * (y1 - y0)],
    };
    this.node.replaceChildren();
    this.node.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const free = element(this.node, "g", { transform: `translate(${left} ${top})` });
    const quiet = { "font-size": 12, opacity: 0.8 };
    for (const [value, text] of ticks[0]) {
      const anchor = 3.4 * text.length > width - left - map.x(value) ? "end" : 3.4 * text.length > left + map.x(value) ? "start" : "middle";
      label(free, text, map.x(value), tall + 17, anchor, quiet);
    }
    for (const [value, text] of ticks[1]) label(free, this.plain(text), -7, map.y(value) + 4, "end", quiet);
    const grid = layout.yaxis.showgrid === false ? "" : ticks[1].map(([value]) => `M0 ${map.y(value)}h${wide}`).join("");
    element(free, "path", { d: grid, stroke: NEUTRAL, opacity: 0.2 });
    if (!bare) element(free, "path", { d: `M0 ${tall}h${wide}${ticks[0].map(([value]) => `M${map.x(value)} ${tall}v4`).join("")}`, stroke: NEUTRAL });
    label(free, this.plain(layout.xaxis.title.text), wide / 2, tall + 34, "middle", { opacity: 0.85 });
    label(free, this.plain(layout.yaxis.title.text), -left + 2, -10, "start", { opacity: 0.85 });
    const clipped = element(this.node, "svg", { x: left, y: top, width: wide, height: tall });
    for (const { source } of layout.images ?? []) element(clipped, "image", { href: source, width: wide, height: tall, preserveAspectRatio: "none" });
    data.forEach((trace, k) => trace.z || this.drawTrace(clipped, map, trace, k));
    return map;
  }

  // Titles come escaped for Plotly.
  plain(text) {
    return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&#123;", "{").replaceAll("&amp;", "&");
  }

  drawTrace(svg, map, { x, y, fill, fillcolor, fillpattern, line, mode }, k) {
    const d = linePath(map, x, y);
    if (fill) {
      const outline = fill === "toself" ? `${d}z` : `${d}V${map.tall}H${map.x(x[0])}z`;
      const paint = fillpattern ? faintHatch(svg, fillpattern.fgcolor) : fillcolor;
      element(svg, "path", { d: outline, fill: paint, "fill-rule": "evenodd", "data-trace": k });
    }
    if (!line) return;
    const style = { fill: "none", stroke: line.color, "stroke-linejoin": "round" };
    element(svg, "path", { d, ...style, "stroke-width": line.width, "stroke-dasharray": DASHES[line.dash] ?? "" });
    const dots = x.map((value, i) => `M${map.x(value)} ${map.y(y[i])}h0`);
    if (mode.includes("markers")) element(svg, "path", { d: dots.join(""), ...style, "stroke-width": 7, "stroke-linecap": "round" });
  }

  async copy() {
    return [...this.node.cloneNode(true).children];
  }

  remove() {}
}

function loadPlotly() {
  window.indecisionPlotly ??= window.Plotly ? Promise.resolve(window.Plotly) : new Promise((resolve, reject) => {
    const script = element(document.head, "script");
    Object.assign(script, { onload: () => resolve(window.Plotly), onerror: reject, src: "plotly.min.js" });
  });
  return window.indecisionPlotly;
}

class PlotlyAxes {
  constructor(parent) {
    this.node = element(parent, "div");
  }

  async draw(spec, width, height) {
    const { data, layout } = structuredClone({ data: spec.data, layout: spec.layout });
    this.plotly = await loadPlotly();
    await this.plotly.react(this.node, data, { ...layout, width, height }, { displayModeBar: false, doubleClick: false, showTips: false });
    if (!this.node._fullLayout) return null; // removed meanwhile
    const { xaxis, yaxis } = this.node._fullLayout;
    return {
      left: xaxis._offset, top: yaxis._offset, wide: xaxis._length, tall: yaxis._length, width, height,
      x: (value) => xaxis.c2p(value, true),
      y: (value) => yaxis.c2p(value, true),
      valueAt: (across, down) => [xaxis.p2c(across), yaxis.p2c(down)],
    };
  }

  async copy() {
    const text = decodeURIComponent((await this.plotly.toImage(this.node, { format: "svg" })).replace(/^[^,]*,/, ""));
    return [new DOMParser().parseFromString(text, "image/svg+xml").documentElement];
  }

  remove() {
    this.plotly?.purge(this.node);
  }
}
