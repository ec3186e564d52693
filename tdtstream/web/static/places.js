// Where the reader was on each page of the history, so that Back returns there.

const ROWS = "main li[data-key]";

// The browser would scroll before the page is drawn.
history.scrollRestoration = "manual";

const places = new Map();
const topOf = (row) => row.getBoundingClientRect().top;

/** The name of the current entry of the history. */
export function entry() {
  if (!history.state) history.replaceState(Math.random(), "");
  return history.state;
}

/** A place is kept by a row, since a live list may have grown above it by the time of return. */
export function remember(name) {
  const focused = document.activeElement.closest(ROWS);
  const inView = (row) => row && topOf(row) >= 0 && topOf(row) < innerHeight;
  const row = [focused, ...document.querySelectorAll(ROWS)].find(inView);
  const section = row?.closest("section")?.dataset.key;
  const anchor = row && { section, key: row.dataset.key, top: topOf(row) };
  places.set(name, { y: scrollY, ...anchor, hasFocus: row === focused });
}

/** Go to the remembered place, or else to the top. */
export function restore(name) {
  const { y = 0, section, key, top, hasFocus } = places.get(name) ?? {};
  const row = [...document.querySelectorAll(ROWS)].find(
    (each) => each.dataset.key === key && each.closest("section")?.dataset.key === section,
  );
  scrollTo(0, row && y ? scrollY + topOf(row) - top : y);
  if (hasFocus) row?.querySelector(".item")?.focus({ preventScroll: true });
}
