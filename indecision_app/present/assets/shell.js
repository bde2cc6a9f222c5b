// What the pages need of the browser beyond drawing: nothing leaves ahead of an edit, and Back takes one press.

const DOWNLOAD = "[data-testid=stDownloadButton] button";
const LEAVING = `a[href]:not([download], [target=_blank]), ${DOWNLOAD}`;
const BUTTON = "[data-testid=stButton] button, [data-testid=stButtonGroup] button";

// A typed value is sent when its box loses the focus, so a click on a link or a button would race with it. Such a
// click waits until Python has answered a ping sent after the edit, and is then made again, unless the edit was refused.
class Gate {
  constructor() {
    this.sent = 0;
    addEventListener("input", (event) => this.edit(event.target.matches("[type=text], [type=number]")), true);
    addEventListener("change", () => this.edit(this.typing), true);
    addEventListener("keydown", (event) => (this.typing &&= event.key !== "Enter"), true);
    addEventListener("pointerdown", (event) => (this.press = { target: this.waiting(event), x: event.x, y: event.y }), true);
    addEventListener("pointerup", (event) => this.lift(event), true);
    addEventListener("click", (event) => this.intercept(event), true);
  }

  edit(typing) {
    if (!this.edited || (typing && !this.typing)) this.refusalsBefore = this.refusals;
    Object.assign(this, { edited: true, typing });
  }

  // What the event would set off, if that must wait.
  waiting(event) {
    const plain = !this.replaying && !event.button && !event.ctrlKey && !event.metaKey && !event.shiftKey;
    return plain && this.edited ? event.target.closest?.(this.typing ? `${LEAVING}, ${BUTTON}` : LEAVING) : null;
  }

  // The answer to the edit may have moved the button from under the pointer, so that no click will land on it.
  lift(event) {
    const { target, x, y } = this.press ?? {};
    if (target && !target.contains(event.target) && Math.hypot(event.x - x, event.y - y) < 8) this.hold(target);
  }

  intercept(event) {
    const target = this.waiting(event);
    if (!target) return void (event.isTrusted && !this.held && !event.target.closest?.(`${LEAVING}, input`) && this.edit(false));
    event.preventDefault();
    event.stopPropagation();
    this.hold(target);
  }

  hold(target) {
    dispatchEvent(new Event("ind-leaving"));
    if (document.activeElement?.matches("input")) document.activeElement.blur();
    // A link need only wait for the edit to be taken in, a button for the page to be drawn again.
    this.held = { target, text: target.textContent, stage: target.matches("a") ? "start" : "end", typed: this.typing };
    setTimeout(() => this.ping((this.sent = Date.now())), 20);
  }

  answered({ stage, ping, refusals }) {
    this.refusals = refusals;
    if (this.held?.stage !== stage || !this.sent || ping < this.sent) return;
    const { target, text, typed } = this.held;
    Object.assign(this, { held: null, sent: 0, edited: false, typing: false });
    if (typed && refusals > this.refusalsBefore) return showRefusal();
    setTimeout(() => {
      const same = [...document.querySelectorAll(`${LEAVING}, ${BUTTON}`)].findLast((other) => other.textContent === text);
      this.replaying = true;
      (target.isConnected ? target : same)?.click();
      this.replaying = false;
    });
  }
}

function showRefusal() {
  const find = () => [...document.querySelectorAll("[data-testid=stMain] [role=alert]")].find((alert) => alert.textContent);
  setTimeout(() => find()?.scrollIntoView({ block: "center" }), 150);
}

// A change of page and the link that Python writes for that page are one step of the history. Either may come first.
function mergeHistorySteps() {
  let acted = false;
  for (const type of ["pointerdown", "keydown", "change"]) addEventListener(type, () => (acted = true), true);
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const { pathname, search } = new URL(url, location);
    const secondHalf = !acted && (pathname === location.pathname || search === location.search);
    secondHalf ? history.replaceState(state, title, url) : push(state, title, url);
    acted = false;
  };
}

// On a phone the drawer covers the page, so it closes once there is something new to see there.
function closeDrawer() {
  if (matchMedia("(max-width: 768px)").matches) {
    document.querySelector("[data-testid=stSidebar][data-collapsed=false] [data-testid=stSidebarCollapseButton] button")?.click();
  }
}

export default function ({ parentElement, data, setStateValue }) {
  if (!window.indecisionGate) mergeHistorySteps();
  const gate = (window.indecisionGate ??= new Gate());
  if (data.stage === "start") {
    gate.ping = (serial) => setStateValue("ping", serial);
    if (data.news !== (gate.news ?? data.news)) closeDrawer();
    if (data.refusals > (gate.refusals ?? data.refusals)) showRefusal();
    gate.news = data.news;
  }
  if (data.stage === "end") document.getElementById("ind-first")?.remove(); // on a page that came to no board
  parentElement.dataset.quiet = data.stage;
  gate.answered(data);
}
