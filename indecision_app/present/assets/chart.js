// One chart: its axes and traces, a layer of marks above them, and what the pointer does there.

const FINGER_SLACK = 10; // pixels

class Chart {
  constructor(parent, board, leads) {
    Object.assign(this, { board, leads });
    [this.figure, this.title] = titledFigure(parent, this);
    this.tabs = element(this.figure.firstChild, "span", { class: "ind-tabs" });
    this.figure.firstChild.prepend(this.tabs);
    this.legend = element(this.figure, "div", { class: "ind-legend" });
    this.stage = element(this.figure, "div", { class: "ind-stage" });
    this.axes = new (leads ? PlainAxes : PlotlyAxes)(this.stage);
    this.axes.node.setAttribute("role", "img");
    this.layer = element(this.stage, "svg", { class: "ind-marks" });
    this.note = element(this.figure, "p", { class: "ind-caption" });
    this.handles = new Handles(this);
    this.stage.addEventListener("pointerdown", (event) => this.press(event), true);
    this.stage.addEventListener("pointermove", (event) => this.move(event), true);
    for (const type of ["pointerup", "pointercancel"]) this.stage.addEventListener(type, (event) => this.lift(event), true);
    this.stage.addEventListener("pointerenter", () => this.handles.nodes.size && board.sliders.forEach((slider) => slider.load()));
    this.stage.addEventListener("pointerleave", () => this.spec.click === "pick" && leads && board.unhover());
    this.watcher = new ResizeObserver(() => this.spec && requestAnimationFrame(() => this.draw()));
    this.watcher.observe(this.stage);
  }

  get name() {
    return this.spec.name;
  }

  show(spec, height) {
    const text = JSON.stringify({ ...spec, marks: null });
    const same = text === this.text && !this.altered;
    Object.assign(this, { spec, height, text, own: spec, altered: false });
    if (same) return;
    this.drawnWidth = 0;
    this.map = null; // marks wait for the new axes and traces
    this.figure.dataset.chart = spec.name;
    this.figure.classList.toggle("ind-wide", spec.wide);
    this.stage.classList.toggle("ind-clickable", Boolean(spec.click));
    this.stage.classList.toggle("ind-shapeable", spec.grips.length > 0);
    this.stage.style.height = `${height}px`;
    this.axes.node.setAttribute("aria-label", `${spec.title}. ${spec.caption}`);
    this.title.textContent = spec.title;
    this.note.textContent = spec.caption;
    this.legend.replaceChildren();
    // A chart that leads names its parts where they are, and keeps a key only for what it cannot.
    const unnamed = (key) => key.kind === "ring" || (key.kind === "hatch" && spec.name === "map") || (key.kind === "line" && spec.legend.length + spec.labels.length > 1 && spec.data.filter((own) => own.line).length > 1);
    spec.legend.filter((key) => !this.leads || unnamed(key)).forEach((key) => this.addToLegend(key));
  }

  // Charts that take turns in one place each show the names of all, and only the chosen one is seen.
  showTabs(names, chosen) {
    this.figure.hidden = this.spec.tab !== chosen;
    if (this.tabs.textContent === names.join("")) return;
    this.tabs.replaceChildren();
    for (const name of names) {
      element(this.tabs, "button", { type: "button", "aria-pressed": name === this.spec.tab }, name).onclick = () => this.board.chooseTab(name);
    }
  }

  // With the marks of a frame, and any parts that it draws anew.
  follow(marks, parts) {
    const width = this.drawnWidth || undefined;
    if (parts || this.altered) Object.assign(this, { spec: { ...this.own, ...parts }, altered: Boolean(parts), drawnWidth: 0 });
    this.marks = marks ?? this.spec.marks;
    this.drawnWidth ? this.mark() : this.draw(width);
  }

  // A width that is `known` spares the browser a layout in the middle of a frame.
  draw(known) {
    const folded = this.figure.hidden || (!this.leads && this.figure.closest("details:not([open])"));
    const width = folded ? 0 : (known ?? this.stage.clientWidth);
    if (!width || width === this.drawnWidth) return this.drawing;
    this.drawnWidth = width;
    const done = (map) => ((this.map = map), this.mark());
    const map = this.axes.draw(this.spec, width, this.height);
    return (this.drawing = map instanceof Promise ? map.then(done) : done(map));
  }

  mark() {
    if (!this.map) return;
    const marks = this.marks ?? this.spec.marks;
    drawMarks(this.layer, this.map, this.spec, marks);
    if (this.leads) this.handles.place(this.map, marks, this.spec.grips);
    if (this.spec.click === "limits") this.placePoint(marks.find((mark) => mark.point)?.point);
  }

  // A finger on the point drags it in any direction. Elsewhere on the chart, up and down still scroll the page.
  placePoint(point) {
    const { x, y, left, top, width, height } = this.map;
    this.point ??= Object.assign(element(this.stage, "div", { class: "ind-grab" }), { isPoint: true });
    if (point) Object.assign(this.point.style, { left: `${(100 * (left + x(point[0]))) / width}%`, top: `${(100 * (top + y(point[1]))) / height}%` });
  }

  addToLegend({ label: text, kind, colour, dash }) {
    const item = element(this.legend, "span");
    const svg = element(item, "svg", { width: 24, height: 12, "aria-hidden": true, color: colour ?? "currentColor" });
    const box = { x: 4, y: 1, width: 16, height: 10 };
    if (kind === "line") element(svg, "path", { d: "M0 6h24", stroke: "currentColor", "stroke-width": 2.5, "stroke-dasharray": DASHES[dash] ?? "" });
    else if (kind === "hatch") element(svg, "rect", { ...box, fill: hatch(svg, colour ?? NEUTRAL) });
    else if (kind === "fill") element(svg, "rect", { ...box, fill: "currentColor" });
    else if (kind.length === 1) label(svg, kind, 12, 11);
    else symbol(svg, kind, 12, 6, 4);
    item.append(text);
  }

  locate(event) {
    const { left, top, wide, tall, valueAt } = this.map;
    const box = this.stage.getBoundingClientRect();
    const [across, down] = [event.clientX - box.left - left, event.clientY - box.top - top];
    return { at: valueAt(across, down), inside: across >= -8 && across <= wide + 8 && down >= -8 && down <= tall + 4 };
  }

  // A finger on a chart may be starting to scroll the page, so it counts only once it moves sideways, or taps.
  press(event) {
    if (!this.map || event.button) return;
    if (event.pointerType === "touch" && !event.target.mark && !event.target.isPoint) this.finger = event;
    else this.take(event);
  }

  take(event) {
    const { at, inside } = this.locate(event);
    const { board, spec } = this;
    this.finger = null;
    this.dragging = this.leads ? this.handles.grab(event, at) : null;
    if (!this.dragging && inside && spec.click === "frame") (this.dragging = (to) => board.slideTo(spec, to[0]))(at);
    if (!this.dragging && inside && spec.click === "limits") (this.dragging = (to) => board.surface.preview(to.map((value) => 100 * value)))(at);
    if (!this.dragging && inside && spec.click === "pick") {
      this.dragging = this.leads ? (to) => board.hover(to) : () => {};
      this.picking = true;
    }
    if (this.dragging && this.leads) this.stage.setPointerCapture(event.pointerId);
    else if (this.dragging) addEventListener("pointerup", (end) => this.lift(end), { once: true }); // Plotly covers the page meanwhile
  }

  move(event) {
    if (!this.map) return;
    if (this.finger) {
      const [across, down] = [Math.abs(event.clientX - this.finger.clientX), Math.abs(event.clientY - this.finger.clientY)];
      if (across < FINGER_SLACK || across < down) return;
      this.take(this.finger);
    }
    const { at, inside } = this.locate(event);
    if (this.dragging) this.dragging(at);
    else if (this.leads && this.spec.click === "pick") inside ? this.board.hover(at) : this.board.unhover();
  }

  lift(event) {
    const lifted = event.type === "pointerup"; // and not cancelled, as when the browser scrolls instead
    if (lifted && this.finger && Math.abs(event.clientY - this.finger.clientY) < FINGER_SLACK) this.take(this.finger);
    if (lifted && this.picking) this.board.send({ pick: this.locate(event).at });
    else if (this.dragging) lifted ? this.board.release() : this.board.cancel();
    this.dragging = this.picking = this.finger = null;
  }

  rows() {
    if (this.spec.rows.length) return this.spec.rows;
    const rows = [["series", "x", "y", "value"]];
    for (const { meta, x, y, z } of this.spec.data.filter((trace) => trace.meta)) {
      if (z) z.forEach((row, i) => row.forEach((value, j) => rows.push([meta, x[j], y[i], value])));
      else x.forEach((value, i) => rows.push([meta, value, y[i], null]));
    }
    for (const { point, line, label: text } of this.marks ?? []) {
      if (point) rows.push(["marker", ...point, null]);
      if (line) line[0].forEach((value, i) => rows.push([text || "line", value, line[1][i], null]));
    }
    for (const { letter, at } of this.spec.pins) rows.push([`option ${letter}`, ...at, null]);
    return rows;
  }

  svg() {
    return standalone(this.spec.title, async (picture) => {
      const origin = this.legend.getBoundingClientRect();
      for (const item of this.legend.children) {
        const at = item.getBoundingClientRect();
        const group = element(picture, "g", { transform: `translate(${8 + at.left - origin.left} ${2 + at.top - origin.top})` });
        group.append(item.firstChild.cloneNode(true));
        label(group, item.lastChild.textContent, 26, 10, "start", { "font-size": 11 });
      }
      const body = element(picture, "g", { transform: `translate(0 ${origin.height})` });
      body.append(...(await this.axes.copy()), ...this.layer.cloneNode(true).children);
      return [this.map.width, this.map.height + origin.height];
    });
  }

  remove() {
    this.watcher.disconnect();
    this.axes.remove();
    this.figure.remove();
  }
}
