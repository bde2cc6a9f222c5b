// A board that carries all its frames, perhaps as a step of the story, which may ask for a guess.

// The answers and the reader's place are kept for as long as the tab is open. A file on disk may have no storage.
const remembered = {
  get(name) {
    try {
      return JSON.parse(sessionStorage.getItem(`ind-${name}`));
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      sessionStorage.setItem(`ind-${name}`, JSON.stringify(value));
    } catch {}
  },
};

function standingBoard(parent, data) {
  const section = element(parent, "section", { class: data.step ? "ind-step" : "" });
  const { title, text, guess } = data.step ?? {};
  if (title) element(section, "h2", {}, title), element(section, "p", { class: "ind-prose" }, text);
  const show = () => new Board(section).update(data, null);
  if (!guess || guess.after_picture) show();
  if (guess) askForGuess(section, title, guess, guess.after_picture ? () => {} : show);
}

function askForGuess(section, title, { question, options, right, reveal }, then) {
  const box = element(section, "div", { class: "ind-guess" });
  element(box, "p", {}, question);
  const buttons = [...options, "Just show me"].map((option) => element(box, "button", { type: "button" }, option));
  const said = element(box, "p", { class: "ind-reveal", role: "status" });
  const answer = (chosen) => {
    remembered.set(title, chosen);
    buttons.forEach((other, i) => Object.assign(other, { disabled: true, className: i === right ? "ind-correct" : "" }));
    said.textContent = `${chosen === right ? "Yes: " : chosen < options.length ? "In fact: " : ""}${reveal}`;
    then();
  };
  buttons.forEach((button, chosen) => (button.onclick = () => answer(chosen)));
  if (remembered.get(title) !== null) answer(remembered.get(title));
}

// The story's page is drawn anew on each visit, so it is scrolled back to where the reader left it.
function keepPlace(story, page) {
  const place = remembered.get("place");
  const leaving = new AbortController();
  const note = () => (story.isConnected ? remembered.set("place", page.scrollTop) : leaving.abort());
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, note, { capture: true, signal: leaving.signal });
  if (!place) return;
  // The cards below the story come later, so the page may not be long enough at first.
  const growing = new ResizeObserver(() => page.scrollTo(0, place));
  growing.observe(page.firstElementChild);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => growing.disconnect(), { once: true, capture: true });
  setTimeout(() => growing.disconnect(), 3000);
}
