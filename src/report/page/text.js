// Words for figures, and the only ways by which text reaches the page: always as textContent.
"use strict";

/**
 * @typedef {?number} Figure  null when it is not known
 * @typedef {Record<string, HTMLElement>} Parts  an element's descendants, by their data-is
 */

/** @type {WeakMap<Element, Parts>} */
const partsOf = new WeakMap();

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/** @param {Figure} value @param {(known: number) => string} format */
const dashOr = (value, format) => (value === null ? "–" : format(value));

/** @param {(string | false | null)[]} items */
const joined = (items) => items.filter(Boolean).join(" · ");

/** @param {number} count */
const grouped = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${grouped(count)}\u00a0${noun}${count === 1 ? "" : "s"}`;

/** Three significant digits, or all the whole ones. @param {number} value */
const amount = (value) =>
  value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** @param {number} value */
const money = (value) =>
  (Math.abs(value) < 0.1 ? amount(value) : value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 }));

/** @param {Figure} figure @param {string} unit @param {boolean} brief  no trailing zeros */
function si(figure, unit, brief = false) {
  return dashOr(figure, (value) => {
    let step = 0;
    for (; value >= 999.95 && step < 6; step++) value /= 1000;
    const digits = value === 0 ? "0" : value.toFixed(value < 10 ? 3 : value < 100 ? 2 : 1);
    return `${brief ? Number(digits) : digits}\u00a0${["", ..."kMGTPE"][step]}${unit}`;
  });
}

/** @param {number} value */
const celsius = (value) => `${Math.round(value)}\u00a0°C`;

/** @param {number} value */
const watts = (value) => `${grouped(Math.round(value))}\u00a0W`;

/** @param {number} seconds */
function duration(seconds) {
  const minutes = Math.floor(seconds / 60), hours = Math.floor(minutes / 60), days = Math.floor(hours / 24);
  if (minutes < 2) return `${Math.floor(seconds)}\u00a0s`;
  if (hours < 2) return `${minutes}\u00a0min`;
  if (days < 2) return `${hours}h\u00a0${minutes % 60}m`;
  return days < 730 ? `${days}d\u00a0${hours % 24}h` : `${amount(days / 365.25)}\u00a0years`;
}

const CLOCK = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const DAY = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short", year: "numeric" });

/** Both in the reader's time zone. @param {number} time  seconds since 1970 */
const clockOf = (time) => CLOCK.format(Math.min(1000 * time, 8e15));
/** @param {number} time */
const dayOf = (time) => DAY.format(Math.min(1000 * time, 8e15));

/** @param {HTMLElement} element @param {string} text @param {string} [tone] */
function show(element, text, tone) {
  if (element.textContent !== text) element.textContent = text;
  if (tone === undefined) return;
  for (const name of ["good", "warn", "bad"]) element.classList.toggle(name, name === tone);
}

/**
 * Keeps one copy of a template in `parent` for each item, and fills each in.
 * @template T
 * @param {HTMLElement} parent @param {string} template @param {T[]} items
 * @param {(parts: Parts, item: T, index: number) => void} fill
 */
function showList(parent, template, items, fill) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  while (parent.children.length < items.length) {
    const copy = byId(template).content.firstElementChild.cloneNode(true);
    const marked = [...copy.querySelectorAll("[data-is]")].map((part) => [part.dataset.is, part]);
    partsOf.set(copy, { whole: copy, ...Object.fromEntries(marked) });
    parent.append(copy);
  }
  items.forEach((item, index) => fill(partsOf.get(parent.children[index]), item, index));
}

/** @param {HTMLElement} list @param {([string, string, string?] | false)[]} figures  name, value, tone */
function showFigures(list, figures) {
  showList(list, "figure", figures.filter(Boolean), (parts, [name, value, tone = ""]) => {
    show(parts.name, name);
    show(parts.value, value, tone);
  });
}
