// An answer with its sliders and charts. While something is dragged, the board shows frames that Python computed; on
// release it reports the value, and Python's exact answer replaces the frame. With nobody to report to, the frame stays.

const [PICTURE_HEIGHT, SIDE_HEIGHT] = [256, 322];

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
    this.warnings = element(this.root, "div");
    this.lead = part(this.root, "lead");
    [this.main, this.side] = [part(this.lead, "main"), part(this.lead, "side")];
    this.controls = part(this.main, "controls");
    this.problem = element(this.main, "p", { class: "ind-problem", role: "alert" });
    this.counts = part(this.side, "counts");
    this.details = part(this.root, "details", "p");
    this.tables = element(this.root, "div");
    this.more = part(this.root, "more", "details");
    this.summary = element(this.more, "summary", {}, "More charts and tables");
    [this.grid, this.smallPrint] = [part(this.more, "grid"), element(this.more, "div")];
    this.more.ontoggle = () => this.data && this.finish();
    Object.assign(this, { charts: new Map(), sliders: [], sent: 0, turn: 0, asker: new Asker((frame) => this.showFrame(frame)) });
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
    this.answer.hidden = !data.frame.headline;
    this.problem.textContent = data.problem ?? "";
    while (this.sliders.length > data.controls.length) this.sliders.pop().root.remove();
    data.controls.forEach((control, i) => (this.sliders[i] ??= new Slider(this.controls, this)).show(control));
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
    for (const slider of this.sliders) await slider.load();
    if (this.data === data) this.root.dataset.settled = !this.held && (data.serial ?? 0) >= this.sent;
  }

  showWarnings() {
    this.warnings.replaceChildren();
    this.warnings.style.visibility = "";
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
      const places = [this.main, this.side].slice(0, leading);
      this.charts = new Map(charts.map((spec, i) => [spec.name, new Chart(places[i] ?? this.grid, this, i < leading)]));
      this.layout = layout;
    }
    const heights = dots ? this.leadingHeights().slice(0, leading) : [];
    charts.forEach((spec, i) => this.charts.get(spec.name).show(spec, heights[i] ?? spec.height));
    if (dots) this.main.append((this.dots ??= new Dots(this.main)).figure);
    else this.dots = this.dots?.figure.remove();
  }

  // On a target page, all that leads fits the screen: the picture above the dots, and the side above the download.
  leadingHeights() {
    const page = this.report && this.root.closest("[data-testid=stMain]");
    const wide = this.main.clientWidth;
    if (!page || !wide) return [PICTURE_HEIGHT, SIDE_HEIGHT];
    const room = innerHeight - this.lead.getBoundingClientRect().top - page.scrollTop;
    const within = (least, height, most) => 8 * Math.floor(Math.max(least, Math.min(height, most)) / 8);
    const dots = (wide * this.data.dots.rows) / this.data.dots.columns + 36;
    return [within(176, room - this.controls.offsetHeight - 28 - dots, 0.48 * wide), within(200, room - 196, 0.58 * wide)];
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
    this.root.dataset.settled = false;
    this.warnings.style.visibility = "hidden"; // they are about the value that has been left
  }

  preview(slider, index) {
    const { setting, stops, track } = slider.data;
    // With no server, a slider's frames are for the others as they were, so those go back.
    if (!this.report) this.sliders.forEach((other) => other.setValue(other.data.value));
    this.hold({ setting, value: stops[index] });
    slider.setValue(stops[index]);
    if (slider.frames) this.showFrame(slider.frames[index]);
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
    const value = parseFloat(slider.box.value.replace(",", "."));
    this.preview(slider, nearest(slider.data.stops, Number.isNaN(value) ? slider.input.valueAsNumber : value));
    this.release();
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
    if (slider) this.preview(slider, nearest(slider.data.stops, this.chosen.value)), this.release();
    else this.root.dataset.settled = true;
  }

  send(message) {
    this.held = this.gripped = null;
    this.chosen = message;
    this.root.dataset.settled = !this.report;
    if (!this.report) return;
    if (message.pick) this.asker.stop();
    this.report("choice", { ...message, serial: (this.sent = Date.now()) });
  }
}

// A board that carries all its frames, perhaps as a step of the story, whose picture waits for a guess.
function standingBoard(parent, data) {
  const section = element(parent, "section", { class: data.step ? "ind-step" : "" });
  const { title, text, guess } = data.step ?? {};
  if (title) element(section, "h2", {}, title), element(section, "p", { class: "ind-prose" }, text);
  const show = () => new Board(section).update(data, null);
  if (!guess) return show();
  const box = element(section, "div", { class: "ind-guess" });
  element(box, "p", {}, guess.question);
  const buttons = [...guess.options, "Just show me"].map((option) => element(box, "button", { type: "button" }, option));
  const said = element(box, "p", { class: "ind-reveal", role: "status" });
  buttons.forEach((button, chosen) => (button.onclick = () => {
    buttons.forEach((other, i) => Object.assign(other, { disabled: true, className: i === guess.right ? "ind-correct" : "" }));
    said.textContent = `${chosen === guess.right ? "Yes: " : chosen < guess.options.length ? "In fact: " : ""}${guess.reveal}`;
    show();
  }));
}
