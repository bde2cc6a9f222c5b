// The boards of a report or a static page, each in place of its plain words.

for (const holder of document.querySelectorAll(".ind-holder")) {
  const data = JSON.parse(holder.querySelector("script").textContent);
  holder.replaceChildren();
  standingBoard(holder, data);
}

// A printed report holds all that is folded away on screen.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll(".ind-fold")) fold.open = true;
  for (const board of document.querySelectorAll(".ind-board")) board.redraw();
});
