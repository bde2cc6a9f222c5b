// Things to take hold of on a picture: the edges of the band, and each class's centre, share and spread.

class Handles {
  constructor(chart) {
    this.chart = chart;
    this.nodes = new Map(); // kept from frame to frame, so that one keeps the focus as it moves
  }

  place(map, marks, grips) {
    const { board } = this.chart;
    const seen = {};
    const edges = marks.filter((mark) => "edge" in mark && !mark.spare && board.sliderFor(mark));
    const wanted = new Map([
      ...edges.map((mark) => [`${mark.way}${(seen[mark.way] = (seen[mark.way] ?? 0) + 1)}`, mark]),
      ...grips.map((mark) => [`${mark.grip}${mark.k}`, mark]),
    ]);
    for (const [key, node] of this.nodes) if (!wanted.has(key)) node.remove(), this.nodes.delete(key);
    for (const [key, mark] of wanted) {
      const node = this.nodes.get(key) ?? this.add(key);
      const slider = mark.grip ? null : board.sliderFor(mark);
      const [across, down] = mark.grip ? [map.x(mark.at[0]), Math.max(map.y(mark.at[1]), 0)] : [map.x(mark.edge), 9];
      const shift = edges.some((other) => other !== mark && other.edge === mark.edge) ? (mark.way === "start" ? -9 : 9) : 0;
      const name = mark.label ?? `Edge of the band: ${slider.data.label}`;
      node.mark = mark;
      node.hidden = across < 0 || across > map.wide;
      Object.assign(node.dataset, { grip: mark.grip ?? "edge", which: mark.k ?? mark.way });
      Object.assign(node.style, { left: `${(100 * (map.left + across + shift)) / map.width}%`, top: `${(100 * (map.top + down)) / map.height}%`, color: mark.colour ?? "#a07800" });
      const range = slider ? [slider.input.min, slider.input.max, slider.input.value] : [mark.least, mark.most, mark.value];
      ["min", "max", "now"].forEach((part, i) => node.setAttribute(`aria-value${part}`, range[i]));
      node.setAttribute("aria-label", (node.title = name));
    }
  }

  add(key) {
    const node = element(this.chart.stage, "div", { class: "ind-handle", role: "slider", tabindex: 0 });
    node.onkeydown = (event) => this.step(event, node.mark);
    node.onpointerenter = node.onfocus = () => {
      const { board, spec } = this.chart;
      node.mark.grip ? board.reshape(spec, node.mark) : board.sliderFor(node.mark).load();
    };
    this.nodes.set(key, node);
    return node;
  }

  async step(event, mark) {
    const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!way) return;
    event.preventDefault();
    const { board, spec } = this.chart;
    if (mark.grip) {
      const from = board.gripped?.grip === mark.grip && board.gripped.k === mark.k ? board.gripped.value : mark.value;
      board.reshape(spec, mark, from + way * Math.sign(mark.rate) * mark.step * (event.shiftKey ? 10 : 2));
    } else {
      const slider = board.sliderFor(mark);
      if (!slider.frames) await slider.load();
      const places = this.edgePlaces(slider, mark, mark.edge).map((at) => ((at - mark.edge) * way > 0 ? at : Infinity));
      if (places.some(Number.isFinite)) board.preview(slider, nearest(places, mark.edge));
    }
    board.releaseSoon();
  }

  // Where this edge lies at each stop of its slider. The band can only be one that Python solved for.
  edgePlaces(slider, { way }, goal) {
    return (slider.frames ?? []).map((frame) => {
      const places = (frame.marks[this.chart.name] ?? []).filter((mark) => mark.way === way).map((mark) => mark.edge);
      return places[nearest(places, goal)] ?? Infinity;
    });
  }

  // What moving the pointer does, if the press took hold of something.
  grab(event, from) {
    const { board, spec } = this.chart;
    const body = spec.grips.find((mark) => mark.grip === "centres" && `${mark.k}` === event.target.dataset?.trace);
    const mark = event.target.mark ?? body;
    if (!mark) return null;
    if (mark.grip) {
      const axis = mark.along === "x" ? 0 : 1;
      return (at) => board.reshape(spec, mark, mark.value + (at[axis] - from[axis]) / mark.rate);
    }
    const slider = board.sliderFor(mark);
    // The slider's frames may still be on their way. Each move waits for them, and so does the end of the drag.
    return (at) => {
      const follow = () => {
        const goal = mark.edge + at[0] - from[0];
        const places = this.edgePlaces(slider, mark, goal);
        if (places.some(Number.isFinite)) board.preview(slider, nearest(places, goal));
      };
      if (slider.frames) return follow();
      slider.load()?.then(follow).then(() => this.chart.dragging || board.releaseSoon());
    };
  }
}
