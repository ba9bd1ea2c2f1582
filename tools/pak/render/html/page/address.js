// The page's view lives in its address, so that Back works and a view can be sent. A key starts
// with its section, as in #timers.find=solve&at=timers, and `at` is the section that was used last.

const GESTURE_PAUSE = 400; // milliseconds

let currentState = new URLSearchParams(location.hash.slice(1));

/** @type {{keys: string[], redraw: () => void}[]} */
const watchers = [];

/** @type {{name: string, timer: number} | null} */
let ongoing = null;

/** @param {string} key */
export function stateOf(key) {
  return currentState.get(key);
}

/**
 * The value of a key that holds numbers, as in 0_4. Empty if it holds anything else.
 * @param {string} key
 */
export function numbersOf(key) {
  const numbers = (stateOf(key) || "?").split("_").map(Number);
  return numbers.every(Number.isFinite) ? numbers : [];
}

/**
 * Draws now, and whenever one of the keys changes.
 * @param {string[]} keys
 * @param {() => void} redraw
 */
export function watch(keys, redraw) {
  watchers.push({keys, redraw});
  redraw();
}

/** @param {URLSearchParams} state */
function adopt(state) {
  const before = currentState;
  currentState = state;
  for (const {keys, redraw} of watchers)
    if (keys.some((key) => before.get(key) !== state.get(key))) redraw();
}

/** @param {StateChanges} changes */
function stateWith(changes) {
  const state = new URLSearchParams(currentState);
  for (const [key, value] of Object.entries(changes)) {
    const text = [value].flat().join("_");
    if (text) state.set(key, text);
    else state.delete(key);
  }
  return state;
}

/** @param {StateChanges} changes */
export function addressWith(changes) {
  return `#${stateWith(changes)}`;
}

function endGesture() {
  if (!ongoing) return;
  clearTimeout(ongoing.timer);
  ongoing = null;
  history.replaceState(null, "", `#${currentState}`);
}

/**
 * The changes of one gesture, such as typing or turning the wheel, are one step for Back.
 * @param {StateChanges} changes
 * @param {string} [gesture]
 */
export function changeState(changes, gesture) {
  const state = stateWith({at: Object.keys(changes)[0].split(".")[0], ...changes});
  if (`${state}` === `${currentState}`) return;
  if (ongoing && ongoing.name === gesture) {
    clearTimeout(ongoing.timer);
  } else {
    endGesture();
    history.pushState(null, "", `#${state}`);
  }
  if (gesture) ongoing = {name: gesture, timer: setTimeout(endGesture, GESTURE_PAUSE)};
  adopt(state);
}

/** @param {string} id */
function showSection(id) {
  const section = document.getElementById(id);
  if (!section) return;
  section.scrollIntoView();
  const target = /** @type {HTMLElement} */ (section.querySelector(".plot") || section);
  target.focus({preventScroll: true});
}

/** @param {string} section @param {StateChanges} changes */
export function goTo(section, changes) {
  changeState({...changes, at: section});
  showSection(section);
}

// Call it when the page has been built.
export function followAddress() {
  showSection(stateOf("at") || "");
  addEventListener("popstate", () => {
    if (ongoing) clearTimeout(ongoing.timer);
    ongoing = null;
    adopt(new URLSearchParams(location.hash.slice(1)));
  });
}
