// A menu and a table for each breakdown. A table heeds the groups chosen in the others.

const COLUMNS = {
  group: (row) => row.at,
  texts: (row) => -row.counts.all,
  negative: (row) => -row.counts.negative / row.counts.all,
  neutral: (row) => -row.counts.neutral / row.counts.all,
  positive: (row) => -row.counts.positive / row.counts.all,
};

function groupRows(breakdown) {
  const groups = choice((other) => other === breakdown);
  const groupOf = (text) => breakdown.ofTexts[text.index];
  const members = Map.groupBy(texts.filter(within(groups)), groupOf);
  const rows = new Map([...members].map(([at, own]) => [at, { at, counts: tally(own, polarityOf), problems: [] }]));
  for (const problem of problems) {
    for (const [at, own] of Map.groupBy(mentionsOf(problem, groups), ({ text }) => groupOf(text))) rows.get(at).problems.push([problem.term, own.length]);
  }
  return [...rows.values()].sort((a, b) => a.at - b.at);
}

function groupEntry({ key, groups }, { at, counts, problems: own }) {
  const isChosen = chosen(key) === groups[at];
  const onclick = () => goTo("title", { [key]: isChosen ? "" : groups[at] });
  const leading = own.sort((a, b) => b[1] - a[1]).slice(0, 3).map(([term, count]) => `${term} (${number(count)})`).join(", ");
  const share = (side) =>
    make("td", { class: `number ${side === "neutral" ? "wide" : ""}` }, percent(counts[side] / counts.all), " ", quiet(number(counts[side])));
  return make(
    "tr", {},
    make("th", { scope: "row" }, make("button", { id: `${key}:${at}`, "aria-pressed": isChosen, onclick }, groups[at])),
    make("td", { class: "number" }, number(counts.all)),
    ...POLARITIES.map(share),
    make("td", { class: "wide" }, bar(counts, counts.all, POLARITIES)),
    make("td", { class: "wide" }, leading),
  );
}

function drawGroups(breakdown) {
  const { key, groups } = breakdown;
  if (!$(key).length) for (const group of ["", ...groups]) $(key).add(new Option(group.slice(0, 60) || "all", group));
  menu($(key), key);

  const [, minus, name] = chosen(`${key}-sort`).match(/^(-?)(.*)/);
  const [column, direction] = [Object.hasOwn(COLUMNS, name) ? name : "group", minus ? -1 : 1];
  for (const button of $(`${key}-head`).querySelectorAll("button")) {
    const isSorted = button.value === column;
    const isUp = (column === "group") === (direction > 0);
    button.parentNode.setAttribute("aria-sort", isSorted ? (isUp ? "ascending" : "descending") : "none");
    button.onclick = () => choose({ [`${key}-sort`]: (isSorted && !minus ? "-" : "") + button.value });
  }
  const rows = groupRows(breakdown).sort((a, b) => direction * (COLUMNS[column](a) - COLUMNS[column](b)));
  paged(`${key}-groups`, rows, 12, (row) => groupEntry(breakdown, row));
}
