// A thousand cases lined up by score. Python gives them column by column, as runs such as a14x1.

const PITCH = 10;
const GLYPHS = { x: ["m-2.8-2.8l5.6 5.6m0-5.6l-5.6 5.6", 2.1, "round"], r: ["m-3.4 0h6.8", 6.8, "butt"] };

class Dots {
  name = "dots";

  constructor(parent) {
    [this.figure, this.title] = titledFigure(parent, this);
    this.figure.classList.add("ind-lineup");
    this.picture = element(this.figure, "svg", { class: "ind-dots", role: "img" });
  }

  show(spec, runs) {
    if (runs === this.runs && spec.caption === this.spec.caption) return;
    Object.assign(this, { spec, runs });
    this.title.textContent = runs ? spec.caption : "";
    this.figure.style.visibility = runs ? "" : "hidden";
    this.picture.setAttribute("aria-label", spec.caption);
    this.picture.setAttribute("viewBox", `0 0 ${PITCH * spec.columns} ${PITCH * spec.rows}`);
    this.picture.replaceChildren();
    const paths = {};
    this.marks().forEach((mark, place) => {
      const [x, y] = [Math.floor(place / spec.rows), place % spec.rows].map((at) => PITCH * (at + 0.5));
      // A review that comes out wrong is drawn as both.
      for (const part of mark === "s" ? "rx" : mark) (paths[part] ??= []).push(`M${x} ${y}${GLYPHS[part]?.[0] ?? "h0"}`);
    });
    for (const [mark, parts] of Object.entries(paths).sort(([one], [other]) => one.localeCompare(other))) {
      const [, width, cap] = GLYPHS[mark] ?? ["", 5.6, "round"];
      const style = { stroke: spec.colours[mark], "stroke-width": width, "stroke-linecap": cap, opacity: GLYPHS[mark] ? 1 : 0.72 };
      element(this.picture, "path", { d: parts.join(""), "data-mark": mark, ...style });
    }
  }

  marks() {
    return [...this.runs.replace(/(\D)(\d+)/g, (_, mark, count) => mark.repeat(count))];
  }

  rows() {
    return [["place", "outcome"], ...this.marks().map((mark, place) => [place + 1, { x: "wrong", r: "reviewed", s: "reviewed wrongly" }[mark] ?? "decided"])];
  }

  svg() {
    return standalone(this.spec.caption, (picture) => {
      picture.append(...this.picture.cloneNode(true).children);
      return [PITCH * this.spec.columns, PITCH * this.spec.rows];
    });
  }
}
