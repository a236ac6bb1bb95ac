// Polls the API, sends the owner's orders, and hands the answers to figures.js and plot.js.
"use strict";

const POLL_MS = 2000;
const TIMEOUT_MS = 6000;
const RECENT_SECONDS = 3600;
const ABSENCE_SECONDS = 30; // without a poll, after which the last hour is fetched again

/**
 * The last hour is finer than the history, and has each device's rate.
 * @typedef {{time: number, watts: Figure, core_celsius: Figure, memory_celsius: Figure,
 *            coins: {devices: Figure[]}[]}} Moment  its time is adit's uptime
 */

/** @type {Moment[]} */
let moments = [];
let summary = null, past = null; // the last of /api/v1/summary and /api/v1/history
let heardAt = 0; // on this machine's clock
let chosenSpan = 0; // seconds; 0 until the reader picks one
let lost = true; // adit may come back with other devices
let timer = 0;

/** @param {(moment: Moment) => Figure} pick @returns {Series} */
const recentSeries = (pick) =>
  moments.map((moment) => [summary.time - summary.uptime_seconds + moment.time, pick(moment)]);

/** The history's minutes, up to where the last hour takes over. @param {Figure[]} column @returns {Series} */
function wholeSeries(column, pick) {
  const recent = recentSeries(pick);
  const minutes = past.samples.time.map((time, index) => [time, column?.[index] ?? null]);
  return [...minutes.filter(([time]) => time < recent[0][0]).sort(([a], [b]) => a - b), ...recent];
}

/** @returns {Plot[]} */
function plotsOf() {
  const gauge = (name, member) => ({ name, series: wholeSeries(past.samples[member], (moment) => moment[member]) });
  const known = (plot) => ({ ...plot, lines: plot.lines.filter((line) => valuesOf(line.series).length > 0) });
  const rates = summary.coins.map((coin, index) => ({
    format: (value) => si(value, "H/s", true),
    lines: [{
      name: coin.coin,
      series: wholeSeries(past.samples.hashes_per_second[coin.algorithm], (moment) => sum(moment.coins[index].devices)),
    }],
  }));
  const sensors = [
    { format: watts, lines: [gauge("Power", "watts")] },
    { format: celsius, step: 10, lines: [gauge("Hottest core", "core_celsius"), gauge("Memory", "memory_celsius")] },
  ];
  return [...rates, ...sensors.map(known).filter((plot) => plot.lines.length > 0)];
}

function showPast() {
  const buttons = [...byId("spans").children];
  const known = Math.max(summary.uptime_seconds, summary.time - Math.min(...past.samples.time));
  const span = chosenSpan || Number((buttons.find((button) => button.value >= known) ?? buttons.at(-1)).value);
  for (const button of buttons) button.setAttribute("aria-pressed", Number(button.value) === span);
  showPlots(plotsOf(), past.events, summary.time - span, summary.time);
  showTotals(summary.totals, (algorithm) => summary.coins.find((coin) => coin.algorithm === algorithm)?.coin ?? algorithm);
}

function showDevices() {
  showList(byId("devices"), "device", summary.devices, (parts, device, index) => {
    showDevice(parts, device);
    showList(parts.miners, "miner", device.coins, (minerParts, miner, coin) => showMiner(
      minerParts, miner, summary.coins[coin].coin, recentSeries((moment) => moment.coins[coin].devices[index])));
    parts.toggle.hidden = !summary.api_control || summary.devices.length === 1;
    parts.toggle.onclick = () => order(`${device.paused_by_owner ? "resume" : "pause"}?device=${device.index}`);
    show(parts.toggle, device.paused_by_owner ? "Resume" : "Pause");
  });
  show(byId("missing"), `Missing: ${summary.missing_devices.join(", ")}`);
  byId("missing").hidden = summary.missing_devices.length === 0;
}

function showSummary() {
  byId("login").hidden = true;
  byId("figures").hidden = false;
  const rates = summary.coins.map((coin) => `${si(coin.hashes_per_second, "H/s")} ${coin.coin}`);
  document.title = joined([showHealth(summary), summary.rig, ...rates]);
  show(byId("rig"), summary.rig);
  show(byId("about"), `adit ${summary.version} · up ${duration(summary.uptime_seconds)}`);
  byId("pause").hidden = !summary.api_control || summary.devices.every((device) => device.paused_by_owner);
  byId("resume").hidden = !summary.api_control || !summary.devices.some((device) => device.paused_by_owner);
  showList(byId("coins"), "coin", summary.coins, showCoin);
  showCosts(summary.earnings);
  showDevices();
  showPast();
}

/** @param {string} word */
function showLoss(word, tone) {
  byId("figures").classList.add("old");
  byId("pause").hidden = byId("resume").hidden = true;
  document.title = joined([word, summary?.rig ?? "adit"]);
  show(byId("health"), word, tone);
  if (!summary) return showAlarm();
  const age = duration((Date.now() - heardAt) / 1000);
  showAlarm(`These figures are ${age} old`, `adit last gave them at ${clockOf(heardAt / 1000)}.`, tone);
}

/** Throws the response if it is a refusal. @param {string} path */
async function ask(path, method = "GET") {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token.replace(/[^!-~]/g, "?")}` } : {};
  const response = await fetch(path, { method, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw response;
  return response.json();
}

/** @param {object} now  a summary @returns {Moment} */
function momentOf(now) {
  const readings = (member) => now.devices.map((device) => device[member]).filter((value) => value !== null);
  const hottest = (member) => (readings(member).length > 0 ? Math.max(...readings(member)) : null);
  return {
    time: now.uptime_seconds,
    watts: sum(readings("watts")),
    core_celsius: hottest("core_celsius"),
    memory_celsius: hottest("memory_celsius"),
    coins: now.coins.map((_, index) => ({ devices: now.devices.map((device) => device.coins[index].hashes_per_second) })),
  };
}

/** Fetches all that is new, and only then changes anything. */
async function update() {
  const now = await ask("api/v1/summary");
  const time = now.uptime_seconds, last = moments.at(-1);
  const unbroken = !lost && time >= last.time && time <= last.time + ABSENCE_SECONDS;
  const earlier = unbroken ? moments : await ask("page/recent");
  if (!unbroken || now.history_revision !== summary.history_revision) {
    past = await ask("api/v1/history");
    showTimeline(past.events.reverse());
  }
  moments = [...earlier.filter((moment) => moment.time < time && moment.time >= time - RECENT_SECONDS), momentOf(now)];
  summary = now;
  heardAt = Date.now();
  lost = false;
}

async function poll() {
  try {
    await update();
    byId("figures").classList.remove("old");
    showSummary();
  } catch (failure) {
    lost = true;
    if (failure.status === 401 || failure.status === 403) {
      showLoss(failure.status === 401 ? "token needed" : "wrong token", "warn");
      byId("login").hidden = false;
      byId("token").focus();
      return;
    }
    showLoss("no answer", "bad");
  }
  clearTimeout(timer);
  timer = setTimeout(poll, POLL_MS);
}

/** @param {string} what  "pause" or "resume", perhaps with a query */
async function order(what) {
  try {
    await ask(`api/v1/${what}`, "POST");
    byId("refusal").hidden = true;
  } catch (failure) {
    show(byId("refusal"), `That was not done: ${(await failure.text?.()) ?? "adit does not answer"}`);
    byId("refusal").hidden = false;
  }
  poll();
}

byId("pause").addEventListener("click", () => order("pause"));
byId("resume").addEventListener("click", () => order("resume"));
byId("spans").addEventListener("click", ({ target }) => {
  chosenSpan = Number(target.value ?? chosenSpan);
  showPast();
});
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.trim());
  byId("token").value = "";
  poll();
});
addEventListener("resize", () => redraw());
poll();
