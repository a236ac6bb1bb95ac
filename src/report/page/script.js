// Polls /api/v1/summary and shows it. Text from adit only ever goes into textContent.
"use strict";

const POLL_MS = 2000;
const TIMEOUT_MS = 6000;
const PLOT_SECONDS = 3600;
const GAP_SECONDS = 30; // without a sample, after which adit's own history is fetched again
const STATE_TONES = { mining: "good", paused: "warn", recovering: "warn", failed: "bad" };
const COUNT_TONES = {
  accepted: "good", stale: "warn", rejected: "bad", unanswered: "warn", hardware_errors: "bad",
  blocks_found: "good", blocks_confirmed: "good", blocks_orphaned: "warn",
};

/**
 * @typedef {?number} Figure  null when it is not known
 * @typedef {{time: number, coins: {pool: Figure, devices: Figure[]}[]}} Moment
 * @typedef {[number, Figure][]} Series  uptimes and values
 * @typedef {Record<string, HTMLElement>} Parts  an element's descendants, by their data-is
 */

/** @type {Moment[]} */
let moments = [];
let timer = 0;

/** @type {WeakMap<Element, Parts>} */
const partsOf = new WeakMap();

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/** @param {Figure} value @param {(known: number) => string} format */
const dashOr = (value, format) => (value === null ? "–" : format(value));

/** @param {(string | false | null)[]} items */
const joined = (items) => items.filter(Boolean).join(" · ");

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")}\u00a0${noun}${count === 1 ? "" : "s"}`;

/** @param {Figure} figure @param {string} unit @param {boolean} brief  no trailing zeros */
function si(figure, unit, brief = false) {
  return dashOr(figure, (value) => {
    let step = 0;
    for (; value >= 999.95 && step < 6; step++) value /= 1000;
    const digits = value === 0 ? "0" : value.toFixed(value < 10 ? 3 : value < 100 ? 2 : 1);
    return `${brief ? Number(digits) : digits}\u00a0${["", ..."kMGTPE"][step]}${unit}`;
  });
}

/** @param {number} seconds */
function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 2) return `${Math.floor(seconds)} s`;
  if (minutes < 120) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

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
    const marked = [...copy.querySelectorAll("[data-is]")];
    partsOf.set(copy, Object.fromEntries(marked.map((part) => [part.dataset.is, part])));
    parent.append(copy);
  }
  items.forEach((item, index) => fill(partsOf.get(parent.children[index]), item, index));
}

/** @param {(moment: Moment) => Figure} pick @returns {Series} */
const seriesOf = (pick) => moments.map((moment) => [moment.time, pick(moment)]);

/** A round number a little above every value. @param {Series} series */
function ceiling(series) {
  const most = 1.05 * Math.max(1, ...series.map(([, value]) => value));
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10].find((step) => step * decade >= most);
}

const plottedSeconds = () => Math.max(10, moments.at(-1).time - moments[0].time);

/** Paths in a box of 100 by 100. @param {Series} series @param {number} top */
function trace(series, top) {
  const end = moments.at(-1).time;
  const points = series.filter(([, value]) => value !== null).map(([time, value]) => [
    (100 - (100 * (end - time)) / plottedSeconds()).toFixed(2),
    (100 - 100 * Math.min(value / top, 1)).toFixed(2),
  ]);
  if (points.length === 0) return { line: "", area: "" };
  const line = `M${points.join("L")}h0`;
  return { line, area: `${line}V100H${points[0][0]}Z` };
}

/** @param {Parts} parts @param {Series} series @param {number} top */
function plot(parts, series, top) {
  const { line, area } = trace(series, top);
  parts.line.setAttribute("d", line);
  parts.area.setAttribute("d", area);
}

/** @param {Figure[]} rates */
const sum = (rates) => (rates.every((rate) => rate === null) ? null : rates.reduce((a, b) => a + b, 0));

/** @param {Parts} parts @param {number} coin */
function plotCoin(parts, coin) {
  const own = seriesOf((moment) => sum(moment.coins[coin].devices));
  const pool = seriesOf((moment) => moment.coins[coin].pool);
  const top = ceiling([...own, pool.at(-1)]); // a lucky first share must not flatten the plot
  plot(parts, own, top);
  parts.poolLine.setAttribute("d", trace(pool, top).line);
  show(parts.top, si(top, "H/s", true));
  show(parts.middle, si(top / 2, "H/s", true));
  show(parts.span, `${duration(plottedSeconds())} ago`);
}

/** A backup that is not needed is not connected, and that is no fault. @param {object} source */
function roleOf(source) {
  if (source.connected && source.active) return ["active", source.state === "mining" ? "good" : "warn"];
  if (source.connected || source.state === "standby") return ["standby", ""];
  return ["offline", source.state === "connecting" ? "" : "bad"];
}

/** @param {Parts} parts @param {object} source */
function showSource(parts, source) {
  show(parts.name, source.name);
  show(parts.role, ...roleOf(source));
  show(parts.state, source.state);
  show(parts.details, " · " + joined([
    source.tls && "TLS",
    source.latency_seconds !== null && `${Math.round(1000 * source.latency_seconds)}\u00a0ms`,
    counted(source.jobs, "job"),
    source.reconnects > 0 && counted(source.reconnects, "reconnect"),
    source.blocks_found > 0 && `${counted(source.blocks_found, "block")} found`,
    source.blocks_waiting > 0 && `${counted(source.blocks_waiting, "block")} waiting`,
  ]));
  show(parts.pays, source.pays === null ? "" : `pays ${source.pays}`);
}

/** @param {Parts} parts @param {object} coin @param {number} index */
function showCoin(parts, coin, index) {
  show(parts.name, coin.algorithm);
  if (coin.has_work) {
    const height = dashOr(coin.height, (known) => known.toLocaleString("en"));
    show(parts.job, `height\u00a0${height} · difficulty\u00a0${si(coin.difficulty, "")}`, "");
  } else {
    show(parts.job, "no work", "warn");
  }
  show(parts.rate, si(coin.hashes_per_second, "H/s"));
  show(parts.mean, si(coin.mean_hashes_per_second, "H/s"));
  show(parts.pool, si(coin.pool_hashes_per_second, "H/s"));
  plotCoin(parts, index);
  parts.blocks.hidden = coin.blocks_found === 0;
  for (const [name, tone] of Object.entries(COUNT_TONES))
    show(parts[name], coin[name].toLocaleString("en"), coin[name] > 0 ? tone : "");
  showList(parts.sources, "source", coin.sources, showSource);
}

/** @param {Parts} parts @param {object} miner @param {Series} series */
function showMiner(parts, miner, series) {
  show(parts.rate, si(miner.hashes_per_second, "H/s"));
  show(parts.name, joined([miner.algorithm, miner.kernel]));
  plot(parts, series, ceiling(series));
  show(parts.details, joined([
    `pool side ${si(miner.pool_hashes_per_second, "H/s")}`,
    ...["accepted", "stale", "rejected", "unanswered"].map((name) =>
      (name === "accepted" || miner[name] > 0) && `${miner[name].toLocaleString("en")}\u00a0${name}`),
  ]));
}

/** @param {Parts} parts @param {object} device */
function showSensors(parts, device) {
  const celsius = (value) => `${Math.round(value)} °C`;
  const clock = (name, hertz) => hertz !== null && `${name} ${Math.round(hertz / 1e6)}\u00a0MHz`;
  const heat = (value, warm, hot) => (value > hot ? "bad" : value > warm ? "warn" : "");
  parts.sensors.hidden = !device.gpu && device.core_celsius === null;
  show(parts.core, dashOr(device.core_celsius, celsius), heat(device.core_celsius, 70, 80));
  show(parts.memory, dashOr(device.memory_celsius, celsius), heat(device.memory_celsius, 90, 100));
  show(parts.fan, dashOr(device.fan_ratio, (ratio) => `${Math.round(100 * ratio)}%`));
  show(parts.power, dashOr(device.watts, (watts) => `${Math.round(watts)} W`));
  show(parts.clocks, joined([
    device.junction_celsius !== null && `junction ${celsius(device.junction_celsius)}`,
    clock("core", device.core_hertz),
    clock("memory", device.memory_hertz),
  ]));
  const limits = ["core", "junction", "memory"].filter((part) => device[`${part}_limit_celsius`] !== null)
    .map((part) => `${part} ${celsius(device[`${part}_limit_celsius`])}`);
  show(parts.limits, limits.length > 0 ? `pauses at ${joined(limits)}` : "");
}

/** @param {Parts} parts @param {object} device @param {number} index */
function showDevice(parts, device, index) {
  const progress = device.table_progress === null ? "" : ` ${Math.floor(100 * device.table_progress)}%`;
  show(parts.name, device.name);
  show(parts.state, device.state + progress, STATE_TONES[device.state] ?? "");
  show(parts.place, joined([`${device.gpu ? "GPU" : "CPU"} ${device.index}`, device.pci, device.backend]));
  showList(parts.miners, "miner", device.coins, (minerParts, miner, coin) =>
    showMiner(minerParts, miner, seriesOf((moment) => moment.coins[coin].devices[index])));
  showSensors(parts, device);
  const errors = sum(device.coins.map((miner) => miner.hardware_errors));
  show(parts.notes, joined([
    errors > 0 && counted(errors, "hardware error"),
    device.restarts > 0 && counted(device.restarts, "restart"),
    device.throttled.length > 0 && `throttled by ${device.throttled.join(" and ")}`,
  ]));
}

/** @param {object} summary */
function showSummary(summary) {
  document.title = joined([...summary.coins.map((coin) => si(coin.hashes_per_second, "H/s")), "adit"]);
  show(byId("about"), `${summary.version} · up ${duration(summary.uptime_seconds)}`);
  show(byId("health"), summary.healthy ? "healthy" : `unhealthy: ${summary.health_reason}`,
    summary.healthy ? "good" : "bad");
  showList(byId("coins"), "coin", summary.coins, showCoin);
  showList(byId("devices"), "device", summary.devices, showDevice);
  show(byId("missing"), `Missing: ${summary.missing_devices.join(", ")}`);
  byId("missing").hidden = summary.missing_devices.length === 0;
  byId("login").hidden = true;
  byId("figures").hidden = false;
  byId("figures").classList.remove("old");
}

/** Throws the response if it is a refusal. @param {string} path */
async function get(path) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token.replace(/[^!-~]/g, "?")}` } : {};
  const response = await fetch(path, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw response;
  return response.json();
}

/** @param {object} summary */
async function remember(summary) {
  const time = summary.uptime_seconds;
  const coins = summary.coins.map((coin, index) => ({
    pool: coin.pool_hashes_per_second,
    devices: summary.devices.map((device) => device.coins[index].hashes_per_second),
  }));
  const last = moments.at(-1);
  if (!last || time < last.time || time > last.time + GAP_SECONDS) moments = await get("page/history");
  moments = moments.filter((moment) => moment.time < time && moment.time >= time - PLOT_SECONDS);
  moments.push({ time, coins });
}

async function poll() {
  try {
    const summary = await get("api/v1/summary");
    await remember(summary);
    showSummary(summary);
  } catch (failure) {
    moments = []; // adit may come back with other devices
    byId("figures").classList.add("old");
    document.title = "adit";
    if (failure.status === 401 || failure.status === 403) {
      show(byId("health"), failure.status === 401 ? "token needed" : "wrong token", "warn");
      byId("login").hidden = false;
      return;
    }
    show(byId("health"), "no answer", "bad");
  }
  clearTimeout(timer);
  timer = setTimeout(poll, POLL_MS);
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.trim());
  poll();
});
poll();
