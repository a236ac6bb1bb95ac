// The present: the rig's health, its coins and their sources, and its devices.
"use strict";

const CAUSES = {
  connecting: "Connecting",
  source_down: "No pool or node answers",
  source_unfit: "There is no work worth doing",
  shares_lost: "Shares are being lost",
  too_hard: "The difficulty is too high for this rig",
  stale_work: "The work is out of date",
  device_missing: "A card is missing",
  device_failed: "A card has failed",
  device_stalled: "A card makes no progress",
  sensor_lost: "A temperature cannot be read",
};
const STATE_TONES = { mining: "good", paused: "warn", idle: "warn", recovering: "warn", failed: "bad" };

/** @param {Figure[]} values @returns {Figure} */
const sum = (values) => (values.every((value) => value === null) ? null : values.reduce((a, b) => a + b, 0));

/** Of the members that are there. @param {object} from @param {[string, string, Function][]} rows */
const figuresOf = (from, rows) => rows.map(([name, member, format]) =>
  typeof from?.[member] === "number" && [name, format(from[member]), from[member] < 0 ? "bad" : ""]);

/** A backup that is not needed is not connected, and that is no fault. @param {object} source */
function roleOf(source) {
  const connecting = source.health_code === "connecting" || source.state === "connecting";
  if (!source.healthy && source.health_code !== "connecting") return [source.connected ? "failing" : "offline", "bad"];
  if (source.connected && source.active) return ["active", source.state === "mining" ? "good" : "warn"];
  if (source.connected || source.state === "standby") return ["standby", ""];
  return connecting ? ["connecting", ""] : ["offline", "bad"];
}

/** @param {Parts} parts @param {object} source */
function showSource(parts, source) {
  const [role, tone] = roleOf(source);
  show(parts.name, source.name);
  show(parts.role, role, tone);
  show(parts.state, role === "failing" ? source.health_reason : source.state, tone === "bad" ? tone : "");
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

/** @param {Parts} parts @param {object} coin */
function showCoin(parts, coin) {
  const job = `height\u00a0${dashOr(coin.height, grouped)} · difficulty\u00a0${si(coin.difficulty, "")}`;
  const count = (name, member, tone) => [name, grouped(coin[member]), coin[member] > 0 ? tone : ""];
  const unit = coin.earnings?.unit ?? "Coins";
  show(parts.name, coin.coin);
  show(parts.job, coin.has_work ? job : "no work", coin.has_work ? "" : "warn");
  showFigures(parts.rates, [
    ["Last 10 s", si(coin.hashes_per_second, "H/s")],
    ["Mean", si(coin.mean_hashes_per_second, "H/s")],
    ["Pool side", si(coin.pool_hashes_per_second, "H/s")],
  ]);
  showFigures(parts.counts, [
    count("Accepted", "accepted", "good"), count("Stale", "stale", "warn"), count("Rejected", "rejected", "bad"),
    count("Unanswered", "unanswered", "warn"), count("HW errors", "hardware_errors", "bad"),
    ...(coin.blocks_found > 0 ? [count("Blocks found", "blocks_found", "good"),
      count("Confirmed", "blocks_confirmed", "good"), count("Orphaned", "blocks_orphaned", "warn")] : []),
  ]);
  showFigures(parts.earnings, figuresOf(coin.earnings, [
    [`${unit} a day`, "coins_per_day", amount], ["By shares", "accepted_coins_per_day", amount],
    ["Revenue a day", "revenue_per_day", money], ["A block every", "seconds_to_block", duration],
  ]));
  showList(parts.sources, "source", coin.sources, showSource);
}

/** @param {object} [earnings] */
function showCosts(earnings) {
  showFigures(byId("costs"), figuresOf(earnings, [
    ["Profit a day", "profit_per_day", money], ["Power cost a day", "cost_per_day", money],
    ["Energy a day", "kwh_per_day", (kwh) => `${amount(kwh)}\u00a0kWh`],
    ["Efficiency", "hashes_per_joule", (value) => si(value, "H/J")],
  ]));
}

/** @param {object} totals */
function showTotals(totals, nameOf) {
  const ofCoin = (coin) => joined([
    `${grouped(coin.accepted)} accepted${totals.coins.length > 1 ? ` for ${nameOf(coin.algorithm)}` : ""}`,
    ...["stale", "rejected", "unanswered"].map((name) => coin[name] > 0 && `${grouped(coin[name])}\u00a0${name}`),
    coin.blocks_found > 0 && `${counted(coin.blocks_found, "block")} found`,
  ]);
  show(byId("totals"), `Since ${dayOf(totals.since)}: ` + joined([
    `${duration(totals.seconds)} in ${counted(totals.starts, "run")}`,
    ...totals.coins.map(ofCoin),
    totals.joules > 0 && `${amount(totals.joules / 3.6e6)}\u00a0kWh`,
  ]));
}

/** @param {Parts} parts @param {object} miner @param {string} coin @param {Series} series */
function showMiner(parts, miner, coin, series) {
  const [to] = series.at(-1), [from] = series.find(([, value]) => value !== null) ?? [to];
  show(parts.rate, si(miner.hashes_per_second, "H/s"));
  show(parts.name, joined([coin, miner.kernel]));
  draw(parts, series, { from: Math.min(from, to - 1), to, low: 0, high: ceiling(valuesOf(series)) });
  show(parts.details, joined([
    `pool side ${si(miner.pool_hashes_per_second, "H/s")}`,
    ...["accepted", "stale", "rejected", "unanswered"].map((name) =>
      (name === "accepted" || miner[name] > 0) && `${grouped(miner[name])}\u00a0${name}`),
  ]));
}

/** @param {Parts} parts @param {object} device */
function showSensors(parts, device) {
  const clock = (name, hertz) => hertz !== null && `${name} ${Math.round(hertz / 1e6)}\u00a0MHz`;
  const heat = (part, ...usual) => {
    const value = device[`${part}_celsius`], limit = device[`${part}_limit_celsius`];
    const [warm, hot] = limit === null ? usual : [limit - 10, limit - 2];
    return [dashOr(value, celsius), value > hot ? "bad" : value > warm ? "warn" : ""];
  };
  showFigures(parts.sensors, !device.gpu && device.core_celsius === null ? [] : [
    ["Core", ...heat("core", 70, 80)],
    ["Memory", ...heat("memory", 90, 100)],
    ["Fan", dashOr(device.fan_ratio, (ratio) => `${Math.round(100 * ratio)}%`)],
    ["Power", dashOr(device.watts, watts)],
  ]);
  show(parts.clocks, joined([
    device.junction_celsius !== null && `junction ${celsius(device.junction_celsius)}`,
    clock("core", device.core_hertz),
    clock("memory", device.memory_hertz),
  ]));
  const limits = ["core", "junction", "memory"].filter((part) => device[`${part}_limit_celsius`] !== null)
    .map((part) => `${part} ${celsius(device[`${part}_limit_celsius`])}`);
  show(parts.limits, limits.length > 0 ? `pauses at ${joined(limits)}` : "");
}

/** @param {object} device @returns {[string, string]} words and a tone */
function stateOf(device) {
  if (device.stalled_seconds > 0) return [`no progress for ${duration(device.stalled_seconds)}`, "bad"];
  if (device.state === "paused" && !device.paused_by_owner) return ["paused for heat", "warn"];
  if (device.state === "mining" && sum(device.coins.map((miner) => miner.hashes_per_second)) === 0)
    return ["no progress", "warn"];
  const progress = device.table_progress === null ? "" : ` ${Math.floor(100 * device.table_progress)}%`;
  return [device.state + progress, STATE_TONES[device.state] ?? ""];
}

/** @param {Parts} parts @param {object} device */
function showDevice(parts, device) {
  show(parts.name, device.name);
  show(parts.state, ...stateOf(device));
  show(parts.place, joined([`${device.gpu ? "GPU" : "CPU"} ${device.index}`, device.pci, device.backend]));
  showSensors(parts, device);
  const errors = sum(device.coins.map((miner) => miner.hardware_errors));
  show(parts.notes, joined([
    errors > 0 && counted(errors, "hardware error"),
    device.restarts > 0 && counted(device.restarts, "restart"),
    device.throttled.length > 0 && `throttled by ${device.throttled.join(" and ")}`,
  ]));
}

/** What stands above all else; nothing for no cause. @param {string} [cause] */
function showAlarm(cause = "", reason = "", tone = "") {
  byId("alarm").hidden = !cause;
  byId("alarm").className = `card ${tone}`;
  show(byId("cause"), cause);
  show(byId("reason"), reason);
}

/** Returns a word for the tab's title, or "" if all is well. @param {object} summary */
function showHealth(summary) {
  const paused = summary.devices.every((device) => device.paused_by_owner);
  const starting = summary.health_code === "connecting";
  const [word, tone] = starting ? ["connecting", "warn"] : !summary.healthy ? ["unhealthy", "bad"]
    : paused ? ["paused", "warn"] : ["healthy", "good"];
  show(byId("health"), word, tone);
  if (summary.healthy) showAlarm();
  else showAlarm(CAUSES[summary.health_code] ?? "Unhealthy", summary.health_reason, tone);
  return tone === "good" ? "" : word;
}
