"use strict";
// Names and keys come from the input, so they only ever reach the page as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const { stream, spans } = data;
const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const whole = (value) => Math.round(value).toLocaleString("en");
const words = (name) => name.replaceAll("_", " ");
const brief = (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });

function figure(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  return Math.abs(value) >= 10 ** digits && Math.abs(value) < 1e12
    ? whole(value)
    : String(Number(value.toPrecision(digits)));
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

// ---- Summary

function showSummary() {
  document.title = `${data.title} – pairstream`;
  byId("title").textContent = data.title;
  const parts = [`${whole(stream.columns.length)} sensors`];
  if (stream.target) parts.push(`ranked by ${stream.target}`);
  if (stream.options.learning === "failures") parts.push("ranked by nearness to failure");
  if (spans[0]?.[1]) parts.push(`from time ${spans[0][1]}`);
  if (spans[0]?.[0] > 1) parts.push(`resumed at row ${whole(spans[0][0])}, where the charts begin`);
  byId("subtitle").textContent = parts.join(" · ");

  const add = (label, value, detail, tone = "") =>
    byId("figures").append(
      element("div", "figure", element("p", "", label), element("strong", tone, value), element("p", "", detail)),
    );
  add("Rows", whole(stream.rows), `${whole(stream.rejected)} bad`);
  if (stream.model) {
    const share = (value) => value?.toFixed(3) ?? "–";
    add("Concordance", share(stream.model.concordance), `${share(stream.model.rolling_concordance)} lately`);
  }
  const drifts = stream.drifts + stream.concept_drifts;
  if (drifts === 0 && stream.ready === 0) {
    add("Drifts", "not ready", "too few rows to see one");
  } else {
    const expected = `${figure(stream.expected_false_alarms, 2)} false alarms expected`;
    add("Drifts", whole(drifts), expected, drifts > 0 ? "alarm" : "good");
  }
  if (data.top) {
    add("Keys", whole(stream.keys), `${whole(stream.ready)} ready, ${whole(stream.stale)} stale`);
    add("Failures", whole(stream.failures), `${whole(stream.removals)} removed`);
    return;
  }
  const { baseline_distance: distance, at_baseline: atBaseline } = stream.drift;
  add("Distance from baseline", figure(distance, 2), atBaseline ? "no departure" : "has left it", atBaseline ? "" : "alarm");
  const { state, effective_sample_size: size } = stream.convergence;
  const tone = { converging: "good", not_converging: "alarm" }[state];
  add("Convergence", words(state), size ? `worth ${whole(size)} independent rows` : "too few rows yet", tone);
}

// ---- Charts over the rows, which zoom and point together

const strips = [];
const chartStyle = () => ({
  axisLineColor: colour("rule"),
  gridLineColor: colour("rule"),
  highlightCircleSize: 2.5,
  strokeWidth: 1.25,
  rightGap: 24,
});

function timeAt(row) {
  return (spans.findLast(([first]) => first <= row) ?? spans[0])[1];
}

function zoomTo(dateWindow, except) {
  for (const { graph } of strips) if (graph !== except) graph.updateOptions({ dateWindow });
}

function pointAt(span) {
  const [row, time] = spans[span] ?? [];
  byId("cursor").textContent = row ? [`row ${whole(row)}`, time].filter(Boolean).join(" · ") : "";
  for (const { graph, bands, readout } of strips) {
    graph.setSelection(row ? span : false);
    const latest = bands.findLast((band, i) => band && (!row || i <= span));
    readout.textContent = latest ? figure(latest[1]) : "no readings";
  }
}

/** Each drift is a line on every chart. Its own charts are also shaded from its onset, and labelled. */
function markDrifts(canvas, area, graph, concerns) {
  let labelledUpTo = -Infinity;
  canvas.save();
  canvas.fillStyle = colour("alarm");
  canvas.font = "600 11px system-ui, sans-serif";
  for (const drift of data.drifts) {
    const [from, to] = [graph.toDomXCoord(drift.onset), graph.toDomXCoord(drift.row)];
    const own = concerns(drift);
    canvas.globalAlpha = 0.12;
    if (own && data.drifts.length <= 50) canvas.fillRect(from, area.y, to - from, area.h);
    canvas.globalAlpha = (own ? 1 : 0.3) * Math.min(1, 0.15 + 20 / data.drifts.length);
    canvas.fillRect(to - 0.5, area.y, own ? 1.5 : 1, area.h);
    const width = canvas.measureText(drift.kind).width;
    const left = to + width + 8 > area.x + area.w ? to - width - 4 : to + 5;
    if (!own || left < labelledUpTo || data.drifts.length > 50) continue;
    canvas.globalAlpha = 1;
    canvas.fillText(drift.kind, left, area.y + 11);
    labelledUpTo = left + width + 4;
  }
  canvas.restore();
}

/** A strip has room for two ticks. They get as many digits as it takes to tell them apart. */
function extremes(bands) {
  const values = bands.filter(Boolean).flat();
  if (values.length === 0) return [];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const shared = Math.log10(Math.max(-low, high) / (high - low));
  const digits = high > low ? Math.min(Math.max(Math.ceil(shared) + 2, 3), 15) : 6;
  return [...new Set([low, high])].map((v) => ({ v, label: figure(v, digits) }));
}

function addStrip({ name, bands, tone, height, concerns, last, options }) {
  const [title, readout, chart] = [element("h3", "", name), element("p", ""), element("div", "chart")];
  title.title = name;
  if (data.drifts.some(concerns)) title.className = "alarm";
  chart.style.height = `${height + (last ? 32 : 0)}px`;
  byId("timeline").append(element("div", "strip", element("div", "", title, readout), chart));
  const graph = new Dygraph(chart, spans.map(([row], i) => [row, bands[i] ?? [null, null, null]]), {
    ...chartStyle(),
    labels: ["row", "value"],
    colors: [colour(tone)],
    customBars: true,
    fillAlpha: 0.18,
    yRangePad: 12,
    xAxisHeight: 32,
    axes: {
      x: {
        drawAxis: last,
        pixelsPerLabel: 110,
        axisLabelWidth: 130,
        axisLabelFormatter: (row) => element("span", "", `${brief(row)}\n${timeAt(row)}`).innerHTML,
      },
      y: { axisLabelWidth: 64, drawGrid: false, ticker: () => extremes(bands) },
    },
    underlayCallback: (canvas, area, self) => markDrifts(canvas, area, self, concerns),
    zoomCallback: () => zoomTo(graph.isZoomed("x") ? graph.xAxisRange() : null, graph),
    highlightCallback: (event, x, points, span) => pointAt(span),
    unhighlightCallback: () => pointAt(null),
    ...options,
  });
  strips.push({ graph, bands, readout });
}

function showTimeline() {
  if (spans.length === 0) return void (byId("timeline-hint").textContent = "No rows.");
  const isConcept = (drift) => drift.kind === "concept";
  if (stream.model) {
    addStrip({ name: "Score", bands: data.score, tone: "score", height: 84, concerns: () => false, last: false });
    addStrip({
      name: "Concordance", bands: data.concordance, tone: "good", height: 72, concerns: isConcept, last: false,
      options: { connectSeparatedPoints: true, fillAlpha: 0, strokeWidth: 1.5 },
    });
  }
  data.sensors.forEach(({ name, bands }, i) =>
    addStrip({
      name, bands, tone: "sensor", height: 60, last: i === data.sensors.length - 1,
      concerns: (drift) => !isConcept(drift) && drift.sensors.includes(name),
    }),
  );
  pointAt(null);
  const hints = ["Drag to zoom; double-click to zoom out."];
  if (data.rows_per_span > 1) {
    hints.unshift(`A line is the mean of ${whole(data.rows_per_span)} rows${data.top ? " of all keys" : ""}, and its band is their range.`);
  }
  if (stream.model) hints.push("Concordance is over the last 1,000 labelled rows; 0.5 is chance.");
  if (data.sensors.length < stream.columns.length) {
    hints.push(`${data.sensors.length} of ${whole(stream.columns.length)} sensors are shown, those that drifted first.`);
  }
  byId("timeline-hint").textContent = hints.join(" ");
}

// ---- Tables

/** A column is [heading, cell of an item, class]. One whose cells are all empty is left out. */
function addTable(id, items, columns, whenEmpty) {
  if (items.length === 0) return byId(id).append(element("p", "hint", whenEmpty));
  const used = columns.filter(([, cell]) => items.some((item) => cell(item)));
  const head = element("tr", "", ...used.map(([heading, , kind = ""]) => element("th", kind, heading)));
  const rows = items.map((item) => {
    const row = element("tr", "", ...used.map(([, cell, kind = ""]) => element("td", kind, cell(item) ?? "")));
    if (item.row >= spans[0]?.[0]) linkToCharts(row, item.onset ?? item.row, item.row);
    return row;
  });
  byId(id).append(element("div", "scroll", element("table", "", head, ...rows)));
}

function linkToCharts(tableRow, from, to) {
  const margin = Math.max(to - from, 40 * data.rows_per_span);
  tableRow.tabIndex = 0;
  tableRow.title = "Show in the charts";
  tableRow.onclick = () => {
    zoomTo([Math.max(from - margin, spans[0][0]), Math.min(to + margin, stream.rows)]);
    byId("timeline").parentElement.scrollIntoView({ behavior: "smooth" });
  };
  tableRow.onkeydown = (event) => event.key === "Enter" && tableRow.click();
}

function details(event) {
  const { type, row, key, time, ...rest } = event;
  const text = (value) => {
    if (typeof value === "number") return Number.isInteger(value) ? whole(value) : figure(value, 3);
    if (Array.isArray(value)) return value.join(", ");
    return value instanceof Object ? Object.entries(value).map((pair) => pair.join(" → ")).join(", ") : value;
  };
  return Object.entries(rest)
    .filter(([, value]) => text(value))
    .map(([name, value]) => `${words(name)}: ${text(value)}`)
    .join(" · ");
}

function showTables() {
  const place = [["Row", (item) => whole(item.row), "row"], ["Time", (item) => item.time], ["Key", (item) => item.key]];
  addTable("drifts", data.drifts, [
    ...place,
    ["Kind", (drift) => drift.kind],
    ["Sensors, strongest first", (drift) => drift.sensors.join(", ")],
    ["Began at row", (drift) => whole(drift.onset), "number"],
    ["Before", (drift) => figure(drift.before), "number"],
    ["After", (drift) => figure(drift.after), "number"],
  ], stream.ready > 0 ? "None in these rows." : "None, but the monitor is not ready to see one yet.");
  const influential = stream.model?.influential.slice(0, 10) ?? [];
  const bar = ({ influence }) => {
    const node = element("div", "bar", figure(influence, 3));
    node.style.setProperty("--share", `${(100 * influence) / influential[0].influence}%`);
    return node;
  };
  addTable("influence", influential, [...place, ["Pull on the model", bar]],
    stream.model ? "None yet." : "This stream has no model.");
  addTable("events", data.other_events, [...place, ["Event", (event) => event.type], ["Details", details]], "None.");
  const dropped = data.event_count - data.drifts.length - data.other_events.length;
  if (dropped > 0) byId("events").append(element("p", "hint", `${whole(dropped)} earlier events are not listed; --events keeps them all.`));
  byId("keys").hidden = !data.top;
  addTable("keys", data.top ?? [], [
    ["Key", (key) => key.key],
    ["Score", (key) => stream.model && figure(key.score, 3), "number"],
    ["Rank", (key) => stream.model && figure(key.rank, 3), "number"],
    ["From baseline", (key) => figure(key.baseline_distance, 2), "number"],
    ["Drifts", (key) => whole(key.drifts), "number"],
    ["Last seen", (key) => key.last_time || `row ${whole(key.last_row)}`],
    ["Monitors", (key) => (key.stale ? "stale" : key.ready ? "ready" : "not ready")],
  ], "None.");
}

function showConvergence() {
  const card = byId("convergence");
  const curve = (stream.convergence?.curve ?? []).filter(({ distance }) => distance > 0);
  if (curve.length < 2) return card.append(element("p", "hint", "Too few rows for a curve yet."));
  const chart = element("div", "chart");
  chart.style.height = "270px";
  const whose = data.top ? `For the key ${data.top[0].key}: how` : "How";
  card.append(chart, element("p", "hint", `${whose} far the distribution of the rows so far has lately moved. ` +
    "On a stream that settles it falls as the dashed line does, with the square root of the rows."));
  const [first] = curve;
  const decades = (low, high, pixels, options) =>
    Array.from({ length: 24 }, (_, i) => [1, 3].map((step) => Number(`${step}e${i - 10}`))).flat()
      .filter((v) => v >= low && v <= high)
      .map((v) => ({ v, label: options("axisLabelFormatter")(v) }));
  new Dygraph(chart, curve.map(({ row, distance }) => [row, distance, first.distance * Math.sqrt(first.row / row)]), {
    ...chartStyle(),
    labels: ["row", "distance", "reference"],
    colors: [colour("score"), colour("faint")],
    series: { distance: { drawPoints: true, pointSize: 2, strokeWidth: 1.5 }, reference: { strokePattern: [4, 4] } },
    interactionModel: {},
    dateWindow: [first.row / 1.1, curve.at(-1).row * 1.1],
    yRangePad: 6,
    axes: {
      x: { logscale: true, ticker: decades, axisLabelFormatter: brief },
      y: { logscale: true, ticker: decades, axisLabelFormatter: (y) => figure(y), axisLabelWidth: 40 },
    },
  });
}

showSummary();
showTables();
showTimeline();
showConvergence();
