// The past: plots on a time axis, and the timeline of the events that are marked on them.
"use strict";

const GAP_SECONDS = 150; // between two points, past which adit was not running
const TICK_SECONDS = [120, 300, 600, 900, 1800, 3600, 7200, 10800, 14400, 21600];
const LEVEL_TONES = { info: "", good: "good", warning: "warn", error: "bad" };
const KIND_TONES = { failover: "warn", return: "good", pause: "warn", unhealthy: "bad" };

/**
 * @typedef {[number, Figure][]} Series  seconds since 1970, in order, and values
 * @typedef {{from: number, to: number, low: number, high: number}} Frame
 * @typedef {{name: string, series: Series}} Line
 * @typedef {{lines: Line[], format: (value: number) => string, step?: number}} Plot
 *   one or two lines; with a `step`, the axis runs between its multiples and not from 0
 */

/** @type {?number} the time under the pointer */
let pointedAt = null;
let redraw = () => {};

/** A round number a little above every value. @param {number[]} values */
function ceiling(values) {
  const most = 1.08 * Math.max(1, ...values);
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * [1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10].find((step) => step * decade >= most);
}

/** @param {Series} series */
const valuesOf = (series) => series.map(([, value]) => value).filter((value) => value !== null);

/** From 0 to 100. @param {Frame} frame @param {number} time */
const across = ({ from, to }, time) => (100 * (time - from)) / (to - from);

/** Paths in a box of 100 by 100, broken where nothing is known. @param {Series} series @param {Frame} frame */
function trace(series, frame) {
  const runs = [];
  let last = -Infinity;
  for (const [time, value] of series) {
    if (value !== null && time - last > GAP_SECONDS) runs.push([]);
    last = value === null ? -Infinity : time;
    const height = (100 * (value - frame.low)) / (frame.high - frame.low);
    if (value !== null) runs.at(-1).push([across(frame, time).toFixed(2), (100 - height).toFixed(2)]);
  }
  const lines = runs.map((run) => `M${run.join("L")}h0`);
  return { line: lines.join(""), area: lines.map((line, i) => `${line}V100H${runs[i][0][0]}Z`).join("") };
}

/** @param {Parts} parts @param {Series} series @param {Frame} frame */
function draw(parts, series, frame) {
  const { line, area } = trace(series, frame);
  parts.line.setAttribute("d", line);
  parts.area.setAttribute("d", frame.low === 0 ? area : "");
}

/** Round times on the reader's clock. @param {Frame} frame @param {number} room  for so many */
function ticksOf({ from, to }, room) {
  const step = TICK_SECONDS.find((seconds) => (to - from) / seconds <= room) ?? TICK_SECONDS.at(-1);
  const zone = 60 * new Date(1000 * to).getTimezoneOffset();
  const ticks = [];
  for (let time = Math.ceil((from - zone) / step) * step + zone; time <= to; time += step) ticks.push(time);
  return ticks;
}

/** @param {Plot} plot @returns {{low: number, high: number}} */
function rangeOf({ lines, step }) {
  const values = lines.flatMap((line) => valuesOf(line.series));
  if (!step || values.length === 0) return { low: 0, high: ceiling(values) };
  return {
    low: step * Math.floor((Math.min(...values) - 2) / step),
    high: step * Math.ceil((Math.max(...values) + 2) / step),
  };
}

/** What the pointer is over, or else the latest. @param {Series} series @returns {Figure} */
function readingOf(series) {
  if (pointedAt === null) return series.at(-1)?.[1] ?? null;
  const away = ([time]) => Math.abs(time - pointedAt);
  const nearest = series.reduce((best, point) => (away(point) < away(best) ? point : best), [-Infinity, null]);
  return away(nearest) <= GAP_SECONDS ? nearest[1] : null;
}

/** @param {object} event */
const toneOf = (event) => KIND_TONES[event.kind] ?? LEVEL_TONES[event.level];

/** @param {number} place  in the timeline */
function pickEvent(place) {
  const row = byId("events").children[place];
  for (const other of byId("events").children) other.classList.toggle("picked", other === row);
  row.scrollIntoView({ block: "nearest" });
}

/** @param {Parts} parts @param {Frame} frame @param {object[]} events  the latest first */
function markEvents(parts, frame, events) {
  const within = [...events.entries()].filter(([, { time }]) => time >= frame.from && time <= frame.to);
  showList(parts.marks, "mark", within.reverse(), ({ whole, button }, [place, event]) => {
    whole.style.left = `${across(frame, event.time)}%`;
    whole.className = `${toneOf(event)} ${event.kind}`;
    button.title = `${clockOf(event.time)} ${event.text}`;
    button.onclick = () => pickEvent(place);
  });
}

/** @param {Parts} parts @param {Frame} frame @param {Plot["format"]} format */
function showAxes(parts, frame, format) {
  const ticks = ticksOf(frame, parts.box.clientWidth / 56);
  const uprights = ticks.map((time) => `M${across(frame, time).toFixed(2)} 0V100`);
  parts.grid.setAttribute("d", `M0 0H100M0 50H100M0 100H100${uprights.join("")}`);
  showList(parts.ticks, "label", ticks, ({ whole, text }, time) => {
    whole.style.left = `${across(frame, time)}%`;
    show(text, clockOf(time));
  });
  showList(parts.levels, "label", [frame.high, (frame.high + frame.low) / 2, frame.low],
    ({ text }, value) => show(text, format(value)));
}

/** @param {Parts} parts @param {Plot} plot @param {Frame} frame */
function showPlot(parts, { lines, format }, frame) {
  draw(parts, lines[0].series, frame);
  parts.second.setAttribute("d", lines[1] ? trace(lines[1].series, frame).line : "");
  parts.cursor.setAttribute("d", pointedAt === null ? "" : `M${across(frame, pointedAt)} 0V100`);
  parts.picture.setAttribute("aria-label", `${lines.map((line) => line.name).join(" and ")} over time`);
  showAxes(parts, frame, format);
  const at = pointedAt === null ? "" : ` at ${clockOf(pointedAt)}`;
  showList(parts.legend, "label", lines, ({ text }, { name, series }, index) =>
    show(text, `${name} ${dashOr(readingOf(series), format)}${index === lines.length - 1 ? at : ""}`));
  const point = (time) => { pointedAt = time; redraw(); };
  parts.box.onpointerleave = () => point(null);
  parts.box.onpointermove = parts.box.onpointerdown = ({ clientX }) => {
    const { left, width } = parts.box.getBoundingClientRect();
    point(frame.from + (frame.to - frame.from) * Math.min(Math.max((clientX - left) / width, 0), 1));
  };
}

/** @param {Plot[]} plots @param {object[]} events  the latest first @param {number} from @param {number} to */
function showPlots(plots, events, from, to) {
  const cropped = plots.map((plot) => ({
    ...plot,
    lines: plot.lines.map(({ name, series }) => ({ name, series: series.filter(([time]) => time >= from && time <= to) })),
  }));
  redraw = () => showList(byId("plots"), "plot", cropped, (parts, plot) => {
    const frame = { from, to, ...rangeOf(plot) };
    showPlot(parts, plot, frame);
    markEvents(parts, frame, events);
  });
  redraw();
}

/** @param {object[]} events  the latest first */
function showTimeline(events) {
  showList(byId("events"), "event", events, (parts, event, index) => {
    const day = dayOf(event.time);
    show(parts.day, index > 0 && day === dayOf(events[index - 1].time) ? "" : day);
    show(parts.time, clockOf(event.time));
    parts.whole.classList.remove("picked");
    parts.dot.className = `${toneOf(event)} ${event.kind}`;
    show(parts.text, event.text);
  });
}
