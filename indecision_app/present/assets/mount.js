// The board as a Streamlit component.

export default function ({ parentElement, data, setStateValue }) {
  document.getElementById("ind-first")?.remove();
  if (data.boards) {
    if (parentElement.querySelector(".ind-step")) return;
    JSON.parse(data.boards).forEach((board) => standingBoard(parentElement, board));
    keepPlace(parentElement, parentElement.closest("[data-testid=stMain]"));
    return;
  }
  if (!parentElement.board?.root.isConnected) parentElement.board = new Board(parentElement);
  parentElement.board.update(JSON.parse(data.json), setStateValue);
}
