// A slider with a box to type in, and the frames that Python computed for its stops.

class Slider {
  constructor(parent, board) {
    this.board = board;
    this.root = element(parent, "div", { class: "ind-control" });
    const id = `ind-${idCount++}`;
    this.label = element(this.root, "label", { for: id });
    this.input = element(this.root, "input", { id, type: "range", step: "any" });
    const typed = element(this.root, "span", { class: "ind-typed" });
    this.base = element(typed, "span");
    this.box = element(typed, "input", { type: "text", inputmode: "decimal", autocomplete: "off", placeholder: "–" });
    this.unit = element(typed, "span");
    this.input.oninput = () => board.preview(this, this.nearestStop());
    this.input.onchange = this.input.onpointerup = () => board.release();
    this.input.onpointercancel = () => board.cancel();
    this.input.onkeydown = (event) => this.step(event);
    this.box.oninput = () => (this.typing = true);
    this.box.onchange = () => board.typed(this);
  }

  show(data) {
    const fresh = data.track !== this.data?.track || data.frames;
    this.data = data;
    this.label.textContent = data.label;
    this.box.setAttribute("aria-label", `${data.label}, typed`);
    this.unit.textContent = data.unit;
    this.base.replaceChildren(...(data.is_power ? ["10", Object.assign(document.createElement("sup"), { textContent: "−" })] : []));
    this.root.classList.toggle("ind-power", data.is_power);
    this.input.min = this.place(Math.min(data.stops[0], data.value ?? Infinity));
    this.input.max = this.place(Math.max(data.stops.at(-1), data.value ?? 0));
    this.setValue(data.value);
    if (fresh) Object.assign(this, { frames: data.frames, loading: null });
  }

  place(value) {
    return this.data.by_ratios ? Math.log10(value) : value;
  }

  nearestStop() {
    return nearest(this.data.stops.map((stop) => this.place(stop)), this.input.valueAsNumber);
  }

  load() {
    const { track } = this.data;
    const take = (frames) => track === this.data.track && ((this.frames = frames), this.board.arrived(this));
    return track && (this.loading ??= fetched(`indecision-track?serial=${track}`).then(take));
  }

  setValue(value) {
    this.value = value;
    this.input.value = value == null ? this.input.min : this.place(value);
    if (!this.typing) this.box.value = value?.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 20 }) ?? "";
    this.input.setAttribute("aria-valuetext", `${value ?? "unset"}${this.data.unit}`);
  }

  step(event) {
    const moves = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -1e6, End: 1e6 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const { stops } = this.data;
    this.board.preview(this, Math.max(0, Math.min(stops.length - 1, this.nearestStop() + moves[event.key])));
    this.board.releaseSoon();
  }
}

const fetched = (url) => fetch(url).then((reply) => (reply.ok ? reply.json() : null)).catch(() => null);

// Frames that are asked for one at a time: the one that is wanted now, then those that the drag is heading for.
// Only the latest wishes are sent, so a slow answer never builds a queue.
class Asker {
  constructor(show) {
    this.show = show;
    this.stop();
  }

  want(query, ahead) {
    if (query && query === this.wish) return;
    Object.assign(this, { wish: query, ahead });
    if (this.known.get(query)) this.show(this.known.get(query));
    if (!this.busy) this.work();
  }

  async work() {
    this.busy = true;
    for (let next; (next = [this.wish, ...this.ahead].find((query) => query && !this.known.has(query))); ) {
      const { known } = this;
      const frame = await fetched(`indecision-frame?${next}`);
      known.set(next, frame);
      if (known.size > 200) known.delete(known.keys().next().value);
      // A frame that the pointer has passed still beats the one on screen.
      if (frame && known === this.known && this.wish && (next === this.wish || !known.has(this.wish))) this.show(frame);
    }
    this.busy = false;
  }

  stop() {
    Object.assign(this, { wish: null, ahead: [], known: new Map() });
  }
}
