// The options on the table. Every figure and difference in it comes from Python.

class Options {
  constructor(parent, board) {
    this.board = board;
    this.root = element(parent, "section", { class: "ind-options" });
    const heading = element(this.root, "div", { class: "ind-options-heading" });
    element(heading, "b", {}, "Options on the table");
    this.add = element(heading, "button", { type: "button" }, "+ Pin this one");
    this.add.onclick = () => board.act({ pin: "add" });
    this.hint = element(heading, "span", { class: "ind-caption" });
    this.table = element(this.root, "table", { class: "ind-table ind-text-table" });
    [this.head, this.body] = [element(element(this.table, "thead"), "tr"), element(this.table, "tbody")];
    this.rows = new Map(); // kept from answer to answer, so that a name that is being typed is not lost
  }

  show(data) {
    this.root.hidden = !data;
    if (!data) return;
    this.hint.textContent = data.cannot_pin || (data.rows.length ? "" : "Keep up to four rules, to compare them side by side.");
    this.table.hidden = !data.rows.length;
    this.head.replaceChildren();
    for (const text of ["", ...data.header, ""]) element(this.head, "th", { scope: "col" }, text);
    for (const [letter, row] of this.rows) {
      if (data.rows.some((option) => option.letter === letter)) continue;
      row.node.remove();
      this.rows.delete(letter);
    }
    data.rows.forEach((option, place) => this.showRow(option, place, data.header));
  }

  showRow({ letter, name, target, cells, against, on_screen: onScreen }, place, header) {
    const { node, box, use, last } = this.rows.get(letter) ?? this.addRow(letter, place);
    if (document.activeElement !== box) box.value = name;
    node.classList.toggle("ind-on-screen", onScreen);
    use.style.visibility = onScreen ? "hidden" : "";
    while (node.children.length > 2) node.children[1].remove();
    const cell = (attributes, text) => node.insertBefore(element(node, "td", attributes, text), last);
    cell({ class: "ind-option-target" }, target);
    cells.forEach(([text, length, kind], k) => {
      const figure = cell({ class: `ind-option-figure ind-bar-${kind}`, "data-heading": text && header[k + 1] });
      element(figure, "b", {}, text);
      element(figure, "i", { style: `width: ${2 * length}rem` });
    });
    cell({ class: "ind-against" }, against);
  }

  addRow(letter, place) {
    const node = this.body.insertRow(place);
    const first = element(node, "th", { scope: "row" });
    element(first, "span", { class: "ind-letter" }, letter);
    const box = element(first, "input", { type: "text", maxlength: 40, placeholder: "Name it", "aria-label": `Name of option ${letter}` });
    box.onchange = () => this.board.act({ pin: "name", letter, name: box.value });
    const last = element(node, "td", { class: "ind-option-actions" });
    const use = element(last, "button", { type: "button", "aria-label": `Use this: option ${letter}` }, "Use this");
    use.onclick = () => this.board.act({ pin: "use", letter });
    const remove = element(last, "button", { type: "button", title: "Remove", "aria-label": `Remove option ${letter}` }, "✕");
    remove.onclick = () => this.board.act({ pin: "remove", letter });
    this.rows.set(letter, { node, box, use, last });
    return this.rows.get(letter);
  }
}
