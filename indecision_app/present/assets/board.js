// An answer with its sliders and charts. While something is dragged, the board shows frames that Python computed; on
// release it reports the value, and Python's exact answer replaces the frame. With nobody to report to, the frame stays.

const [PICTURE_HEIGHT, SIDE_HEIGHT, PIN_ROW] = [256, 322, 32];
// A new answer can change the board's height, which must not pull a button from under a click in progress.
let pressed = null;
addEventListener("pointerdown", () => {
  pressed = new Promise((resolve) => {
    const done = () => setTimeout(() => resolve((pressed = null)));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, done, { capture: true, once: true });
    setTimeout(done, 1000);
  });
}, true);

class Board {
  constructor(parent) {
    const part = (holder, name, tag = "div") => element(holder, tag, { class: `ind-${name}` });
    this.root = part(parent, "board");
    this.answer = element(this.root, "div", { class: "ind-answer", "aria-live": "polite" });
    this.headline = part(this.answer, "headline", "p");
    this.standing = part(this.answer, "standing", "p");
    this.chips = part(this.answer, "chips");
    this.warnings = element(this.root, "div");
    this.lead = part(this.root, "lead");
    [this.main, this.side] = [part(this.lead, "main"), part(this.lead, "side")];
    this.controls = part(this.main, "controls");
    this.problem = element(this.main, "p", { class: "ind-problem", role: "alert" });
    this.counts = part(this.side, "counts");
    this.options = new Options(this.root, this);
    this.details = part(this.root, "details", "p");
    this.tables = element(this.root, "div");
    this.more = part(this.root, "more", "details");
    this.summary = element(this.more, "summary", {}, "More charts and tables");
    [this.grid, this.smallPrint] = [part(this.more, "grid"), element(this.more, "div")];
    this.more.ontoggle = () => this.data && this.finish();
    Object.assign(this, { charts: new Map(), sliders: [], sent: 0, unanswered: [], turn: 0, asker: new Asker((frame) => this.showFrame(frame)) });
    this.surface = new Surface(this);
    this.root.redraw = () => this.charts.forEach((chart) => chart.draw());
    this.leaving = () => (this.root.isConnected ? this.release() : removeEventListener("ind-leaving", this.leaving));
    addEventListener("ind-leaving", this.leaving); // a key press is otherwise reported only after a pause
  }

  async update(data, report) {
    Object.assign(this, { data, report });
    if (pressed) await pressed;
    if (this.data !== data || this.held || (data.serial ?? 0) < this.sent) return; // an answer to something that has since changed
    this.asker.stop();
    this.root.classList.toggle("ind-led", data.leading > 0);
    this.root.classList.toggle("ind-alone", data.leading < 2 && !data.dots);
    this.root.classList.toggle("ind-mapped", Boolean(data.surface));
    this.root.classList.toggle("ind-handover", data.charts[0]?.name === "flow");
    (data.surface ? this.main : this.side).insertBefore(this.counts, data.surface ? this.problem.nextSibling : this.side.firstChild);
    this.answer.hidden = !data.frame.headline && !data.chips.length;
    this.chips.replaceChildren();
    data.chips.forEach((text) => element(this.chips, "span", {}, text));
    this.options.show(data.options);
    this.unanswered = this.unanswered.filter((message) => message.serial > data.serial);
    this.problem.textContent = data.problem ?? "";
    while (this.sliders.length > data.controls.length) this.sliders.pop().root.remove();
    data.controls.forEach((control, i) => (this.sliders[i] ??= new Slider(this.controls, this)).show(control));
    this.surface.shareCarriedFrames();
    this.showWarnings();
    this.showSmallPrint();
    this.answer.style.minHeight = "";
    this.showWords(data.frame); // their height settles the room for the charts
    this.arrangeCharts();
    this.showFrame(data.frame);
    await this.finish();
  }

  // For tests and benchmarks: which answer is on screen, and whether all that follows it has come.
  async finish() {
    const { data } = this;
    this.root.dataset.settled = false;
    await Promise.all([...this.charts.values()].map((chart) => chart.draw()));
    this.root.dataset.turn = ++this.turn;
    // A slider on the surface is live without frames of its own, which are fetched only if an edge is reached for.
    for (const slider of this.sliders) if (!this.surface.sliders.includes(slider)) await slider.load();
    if (this.data === data) this.root.dataset.settled = !this.held && (data.serial ?? 0) >= this.sent;
  }

  showWarnings() {
    this.warnings.replaceChildren();
    this.warnings.style.visibility = "";
    this.root.classList.remove("ind-held");
    if (this.data.notice) element(this.warnings, "p", { class: "ind-note" }, this.data.notice);
    this.data.warnings.forEach((text) => element(this.warnings, "p", { class: "ind-note ind-warning" }, text));
    for (const { within_reach: value, unit, setting } of this.data.controls.filter((control) => control.within_reach && this.report)) {
      const offer = element(this.warnings, "button", { type: "button", class: "ind-offer" }, `Use ${value}${unit}, which is within reach`);
      offer.onclick = () => this.send({ setting, value });
    }
  }

  // The tables are HTML that Python has escaped.
  showSmallPrint() {
    const { charts, leading, notes, tables } = this.data;
    this.tables.innerHTML = tables[0];
    this.smallPrint.innerHTML = tables[1];
    for (const note of notes.toReversed()) this.smallPrint.prepend(element(this.smallPrint, "p", { class: "ind-plain" }, note));
    this.summary.hidden = !leading;
    this.more.open ||= !leading;
    this.more.hidden = charts.length === leading && !this.smallPrint.firstChild;
  }

  arrangeCharts() {
    const { charts, leading, dots } = this.data;
    const layout = `${leading} ${charts.map((spec) => spec.name)}`;
    if (layout !== this.layout) {
      this.charts.forEach((chart) => chart.remove());
      const placeOf = (i) => (i >= leading ? this.grid : i ? this.side : this.main);
      this.charts = new Map(charts.map((spec, i) => [spec.name, new Chart(placeOf(i), this, i < leading)]));
      this.layout = layout;
    }
    const heights = dots ? this.leadingHeights() : [];
    charts.forEach((spec, i) => this.charts.get(spec.name).show(spec, (i < leading && heights[Math.min(i, 1)]) || spec.height));
    this.showTabs();
    if (dots) this.main.append((this.dots ??= new Dots(this.main)).figure);
    else this.dots = this.dots?.figure.remove();
  }

  showTabs() {
    const tabbed = [...this.charts.values()].filter((chart) => chart.spec.tab);
    const names = tabbed.map((chart) => chart.spec.tab);
    for (const chart of tabbed) chart.showTabs(names, names.includes(this.tab) ? this.tab : names[0]);
  }

  chooseTab(name) {
    this.tab = name;
    this.showTabs();
    this.root.redraw();
    this.side.querySelector("figure:not([hidden]) [aria-pressed=true]").focus();
  }

  // On a target page, all that leads fits the screen: the picture, the dots, the chart beside them, and the pin.
  leadingHeights() {
    const page = this.report && this.root.closest("[data-testid=stMain]");
    const wide = this.main.clientWidth;
    if (!page || !wide) return this.data.surface ? [PICTURE_HEIGHT - 56, SIDE_HEIGHT + 40] : [PICTURE_HEIGHT, SIDE_HEIGHT];
    const room = innerHeight - this.lead.getBoundingClientRect().top - page.scrollTop - (this.data.options ? PIN_ROW : 0);
    const within = (least, height, most) => 8 * Math.floor(Math.max(least, Math.min(height, most)) / 8);
    const dots = (wide * this.data.dots.rows) / this.data.dots.columns + 36;
    const above = this.controls.offsetHeight + 28 + (this.data.surface ? this.counts.offsetHeight + 6 : 0);
    const side = this.data.surface ? within(280, room - 56, 0.95 * wide) : within(200, room - 164, 0.58 * wide);
    return [within(160, room - above - dots, 0.48 * wide), side];
  }

  showFrame(frame) {
    this.showWords(frame);
    this.dots?.show(this.data.dots, frame.dots);
    this.charts.forEach((chart, name) => chart.follow(frame.marks[name], frame.specs[name]));
  }

  showWords({ headline, standing, details, counts }) {
    for (const node of [this.headline, this.details, this.counts]) node.replaceChildren();
    stressed(this.headline, headline);
    this.standing.textContent = standing;
    details.forEach((line) => stressed(element(this.details, "span", { class: "ind-line" }), line));
    for (const [number, name, kind] of counts?.items ?? []) {
      const count = element(this.counts, "div", { class: `ind-count ind-${kind}`, style: `--digits: ${Math.max(...counts.items.map(([own]) => own.length))}` });
      element(count, "b", {}, number);
      element(count, "span", {}, name);
    }
    if (counts) element(this.counts, "p", { class: "ind-caption" }, counts.note);
  }

  sliderFor({ side }) {
    return this.sliders.find((slider) => slider.data.side === null || slider.data.side === side);
  }

  hold(message) {
    // The slider should not jump under the pointer, so the answer's box never shrinks during a drag.
    if (!this.held) this.answer.style.minHeight = `${this.answer.offsetHeight}px`;
    clearTimeout(this.timer);
    this.held = message;
    if (!this.report) this.problem.textContent = "";
    this.root.dataset.settled = false;
    this.warnings.style.visibility = "hidden"; // they are about the value that has been left
    this.root.classList.toggle("ind-held", Boolean(this.report)); // and so are the options' differences
  }

  preview(slider, index) {
    const { setting, stops, track } = slider.data;
    const place = this.surface.sliders.indexOf(slider);
    if (place >= 0 && (!this.report || !slider.frames)) return this.surface.preview(this.surface.sliders.map((own, k) => (k === place ? stops[index] : own.value)), place);
    // With no server, any other slider's frames are for the rest as they were, so those go back.
    if (!this.report) this.sliders.forEach((other) => other.setValue(other.data.value));
    this.hold({ setting, value: stops[index] });
    slider.setValue(stops[index]);
    if (slider.frames) this.asker.stop(), this.showFrame(slider.frames[index]);
    else if (!track) this.ask(...[0, 1, -1].map((ahead) => ({ grip: setting, [setting]: stops[index + ahead] ?? stops[index] })));
  }

  arrived(slider) {
    if (slider.frames && this.held?.setting === slider.data.setting) this.preview(slider, nearest(slider.data.stops, this.held.value));
  }

  slideTo(spec, x) {
    const slider = this.sliders[spec.slides];
    const along = slider?.frames?.map((frame) => frame.marks[spec.name]?.find((mark) => mark.point)?.point[0] ?? Infinity);
    if (along) this.preview(slider, nearest(along, x));
  }

  // With no `wanted` value the handle has only been reached, and its first frames are made ready.
  reshape(spec, { grip, k, step, least, most, value: start }, wanted) {
    const snap = (to) => +Math.max(least, Math.min(most, Math.round(to / step) * step)).toPrecision(10);
    const [low, high] = spec.layout.xaxis.range;
    const at = (place) => ({ grip, k, value: snap(place), low, high });
    if (wanted === undefined) return this.held || this.ask(null, ...[0, 1, -1, 2, -2, 3, -3].map((steps) => at(start + steps * step)));
    const [value, last] = [snap(wanted), this.gripped?.value ?? start];
    const stride = Math.round((value - last) / step) || 1;
    const ahead = [stride, stride + 1, stride - 1, ...[1, 2, 3, 4, 5, 6].map((more) => stride + more * Math.sign(stride))];
    this.hold((this.gripped = { grip, k, value }));
    this.ask(at(value), ...ahead.map((steps) => at(value + steps * step)));
  }

  hover(at) {
    const [c, m] = at.map((value) => Math.max(0.001, Math.min(1, value)).toFixed(3));
    if (!this.held && this.data.serial >= this.sent) this.ask({ grip: "cell", c, m });
  }

  unhover() {
    if (!this.asker.wish || this.held) return;
    this.asker.stop();
    this.showFrame(this.data.frame);
  }

  ask(...changes) {
    const link = Object.fromEntries(new URLSearchParams(this.data.link));
    const [now, ...ahead] = changes.map((change) => change && `${new URLSearchParams({ ...link, ...change })}`);
    this.asker.want(now, ahead);
  }

  typed(slider) {
    slider.typing = false;
    if (this.report) return this.send({ setting: slider.data.setting, value: slider.box.value });
    const { stops, unit } = slider.data;
    const value = parseFloat(slider.box.value.replace(/,(?=\d{3}\b)/g, "").replace(",", "."));
    const index = Number.isNaN(value) ? slider.nearestStop() : nearest(stops, value);
    this.preview(slider, index);
    this.release();
    if (stops[index] !== value) this.problem.textContent = `The nearest that this picture has is ${stops[index]}${unit}.`;
  }

  // A click on the table of options, after whatever is still waiting to be reported.
  act(message) {
    this.release();
    this.send(message);
  }

  releaseSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.release(), 250);
  }

  release() {
    if (this.held) this.send(this.held);
  }

  // The browser has taken the pointer, to scroll the page, so what it seemed to set is undone.
  cancel() {
    this.held = this.gripped = null;
    this.asker.stop();
    this.sliders.forEach((slider) => slider.setValue(slider.data.value));
    this.showFrame(this.data.frame);
    this.showWarnings();
    const slider = !this.report && this.sliders.find((own) => own.data.setting === this.chosen?.setting);
    if (!this.report && this.chosen?.values) this.surface.preview(Object.values(this.chosen.values)), this.release();
    else if (slider) this.preview(slider, nearest(slider.data.stops, this.chosen.value)), this.release();
    else this.root.dataset.settled = true;
  }

  send(message) {
    this.held = this.gripped = null;
    this.chosen = message;
    this.root.dataset.settled = !this.report;
    if (!this.report) return;
    if (message.pick) this.asker.stop();
    // Streamlit passes on only the latest of several quick reports, so each carries those that have had no answer.
    this.sent = Math.max(Date.now(), this.sent + 1);
    this.report("choice", { ...message, serial: this.sent, earlier: this.unanswered });
    this.unanswered = [...this.unanswered, { ...message, serial: this.sent }].slice(-20);
  }
}
