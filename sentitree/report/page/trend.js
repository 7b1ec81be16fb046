// Shares over time. `trend.py` has decided which changes are beyond chance.

const ARROWS = { rising: "▲", falling: "▼" };
const overTime = () => choice(({ isByMonth }) => isByMonth);
// First that of the negative share, then each problem's.
const changesNow = () => changes.get(JSON.stringify(overTime())) ?? [];

function changeBadge(subject) {
  const change = subject.kind === "problem" && changesNow()[1 + problems.indexOf(subject)];
  return change ? make("span", { class: `change ${change}` }, `${ARROWS[change]} ${change}`) : "";
}

// Wilson's, at 95%.
function interval(count, size) {
  const z = 1.96;
  const centre = (count + (z * z) / 2) / (size + z * z);
  const reach = (z * Math.sqrt((count * (size - count)) / size + (z * z) / 4)) / (size + z * z);
  return [Math.max(0, centre - reach), Math.min(1, centre + reach)];
}

function sharesOverTime(counts) {
  const all = periods.names.map((name, at) => ({ name, at, size: 0, count: 0 }));
  for (const text of texts.filter(within(overTime()))) {
    const period = all[periods.ofTexts[text.index]];
    if (period) [period.size, period.count] = [period.size + 1, period.count + counts(text)];
  }
  return all.filter(({ size }) => size).map((period) => ({ ...period, share: period.count / period.size, bounds: interval(period.count, period.size) }));
}

const described = ({ name, count, size, share, bounds }) =>
  `${name}: ${number(count)} of ${number(size)}, ${percent(share)} (${bounds.map(percent).join(" to ")})`;

function chart(points, label, height) {
  const [width, left, right, top, bottom] = [$("total").closest("main").clientWidth, 40, 36, 8, 24];
  // A period of a few texts has a wide interval, which must not flatten all the others.
  const usual = points.map(({ size }) => size).sort((a, b) => a - b)[points.length >> 1] / 4;
  const highest = Math.max(0.01, ...points.filter(({ size }) => size >= usual).map(({ bounds }) => bounds[1]));
  const step = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find((each) => highest <= 4 * each);
  const ticks = Array.from({ length: Math.ceil(highest / step) + 1 }, (_, i) => i * step);
  const x = (at) => left + 8 + (width - left - right - 8) * (periods.names.length > 1 ? at / (periods.names.length - 1) : 0.5);
  const y = (share) => top + (height - top - bottom) * (1 - Math.min(1, share / ticks.at(-1)));
  const line = (some, value) => some.map((point) => `${x(point.at)} ${y(value(point))}`).join("L");
  const band = `M${line(points, ({ bounds }) => bounds[1])}L${line(points.toReversed(), ({ bounds }) => bounds[0])}Z`;
  const every = Math.ceil((periods.names.length * 85) / (width - left - right));
  return make(
    "svg", { class: "chart", width, height, role: "img", "aria-label": `${label}. ${points.map(described).join("; ")}` },
    make("path", { class: "band", d: band }),
    make("path", { class: "grid", d: ticks.map((tick) => `M${left} ${y(tick)}H${width - right}`).join("") }),
    ...ticks.map((tick) => make("text", { x: left - 5, y: y(tick) + 4, "text-anchor": "end" }, `${+(100 * tick).toFixed(1)}%`)),
    ...periods.names.flatMap((name, at) => (at % every ? [] : make("text", { x: x(at), y: height - 5, "text-anchor": "middle" }, name))),
    make("path", { class: "line", d: `M${line(points, ({ share }) => share)}` }),
    ...points.map((point) => make("circle", { cx: x(point.at), cy: y(point.share), r: 4 }, make("title", {}, described(point)))),
  );
}

function overTimeFigure(counts, label, height) {
  const points = sharesOverTime(counts);
  const caption = `${label}, by ${periods.unit}. The band is the 95% interval.`;
  return points.length ? [chart(points, label, height), make("figcaption", { class: "quiet" }, caption)] : ["None of these texts has a date."];
}

function drawTrend() {
  const [overall, ...each] = changesNow();
  const mixed = breakdowns.filter(({ isByMonth }, at) => !isByMonth && overTime()[at] === null).map(({ column }) => column);
  const sentences = [`The negative share ${overall ? `is ${overall}` : "shows no change beyond chance"}${mixed.length ? `, comparing within each ${mixed.join(" and ")}` : ""}.`];
  for (const change of Object.keys(ARROWS)) {
    const terms = problems.filter((_, at) => each[at] === change).map(({ term }) => `“${term}”`);
    if (terms.length) sentences.push(`${change === "rising" ? "Rising" : "Falling"}: ${terms.join(", ")}.`);
  }
  if (!each.some(Boolean)) sentences.push("No problem is clearly rising or falling.");
  $("verdict").textContent = sentences.join(" ");
  $("trend").replaceChildren(...overTimeFigure((text) => polarityOf(text) === "negative", "Share of the texts that are negative", 200));
}
