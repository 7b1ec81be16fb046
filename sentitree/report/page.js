"use strict";
// Users' text enters the page only as text nodes and attribute values.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const POLARITIES = ["negative", "neutral", "positive"];
const BEST_FIRST = [...POLARITIES].reverse();
const SIGNS = { negative: "−", neutral: "○", positive: "+" };

const texts = data.texts.map((values, index) => {
  const text = { index };
  data.fields.forEach((field, i) => (text[field] = values[i]));
  return text;
});
for (const [index, replacements] of data.markup) texts[index].markup = replacements;
const topics = data.topics.map(([term, isOwn, mentions]) => ({
  term,
  isOwn,
  mentions: mentions.map(([text, side, ...at]) => ({ text: texts[text], polarity: POLARITIES[side], at })),
}));

function make(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "g", "path", "circle", "text"].includes(tag);
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, unit) => `${number(count)} ${unit}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const quiet = (words) => make("span", { class: "quiet" }, words);

// Without tags and entities. Offsets count code points, as in Python, and not JavaScript's half characters.
function excerpt(text, start, end) {
  if (!text.points) {
    text.points = Array.from(text.text);
    for (const [from, to, shown] of text.markup ?? []) text.points.fill("", from, to)[from] = shown;
  }
  return text.points.slice(start, end).join("");
}

// Entities are undone and blocks become lines, while other tags stay as they were written.
function wholeText(text) {
  const points = Array.from(text.text);
  for (const [from, to, shown] of text.markup ?? []) if (shown) points.fill("", from, to)[from] = shown;
  return points.join("").trim();
}

const place = (text) => `row ${text.row}${text.id ? ` · id ${text.id}` : ""}`;
const badge = (polarity, words) => make("span", { class: `badge ${polarity}` }, `${SIGNS[polarity]} ${words}`);

function tally(items, polarityOf = (item) => item.polarity) {
  const counts = { negative: 0, neutral: 0, positive: 0, all: items.length };
  for (const item of items) counts[polarityOf(item)]++;
  return counts;
}

function bar(counts, whole = counts.all, sides = BEST_FIRST) {
  const part = (side) => make("i", { class: side, style: `width: ${(100 * counts[side]) / whole}%` });
  return make("span", { class: "bar" }, ...sides.filter((side) => counts[side]).map(part));
}

function paged(id, items, size, draw) {
  const more = $(`${id}-more`);
  let shown = 0;
  const extend = () => {
    const added = items.slice(shown, (shown += size)).map(draw);
    $(id).append(...added);
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    return added[0];
  };
  more.onclick = () => extend().querySelector("button").focus();
  $(id).replaceChildren();
  extend();
}

// Corrections: a label for a text or a phrase, by its words, which is what training sees.

const STORE = `sentitree-corrections-${data.key}`;
const labelNamed = (name) => data.labels.find(({ label }) => label === name);
let corrections = new Map();

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    $("notice").hidden = false;
    $("notice").textContent = "This browser keeps nothing for this page, so save your corrections before you leave it.";
  }
}

function loadCorrections() {
  withStorage((storage) => {
    corrections = new Map(JSON.parse(storage.getItem(STORE) ?? "[]").filter(([, name]) => labelNamed(name)));
  });
}

function correct(words, name) {
  if (name) corrections.set(words, name);
  else corrections.delete(words);
  withStorage((storage) => storage.setItem(STORE, JSON.stringify([...corrections])));
  showShares();
}

const polarityOf = (text) => labelNamed(corrections.get(text.text))?.polarity ?? text.polarity;

function corrector(words, what, onChange) {
  const onchange = () => {
    correct(words, choice.value);
    onChange();
  };
  const options = data.labels.map(({ label }) => new Option(label, label));
  const choice = make("select", { "aria-label": `Correct ${what}`, onchange }, new Option("not corrected", ""), ...options);
  choice.value = corrections.get(words) ?? "";
  return choice;
}

function save() {
  const lines = [...corrections].map(([text, correction]) => `${JSON.stringify({ text, correction })}\n`);
  make("a", { href: URL.createObjectURL(new Blob(lines)), download: "corrections.jsonl" }).click();
}

// The first screen.

const chosenGroup = () => data.groups[($("group")?.selectedIndex ?? 0) - 1];
const within = (group) => (text) => group === undefined || text.group === group;
const mentionsOf = (topic, group) => topic.mentions.filter(({ text }) => within(group)(text));

function ranked(group) {
  const tallies = topics.map((topic) => ({ topic, counts: tally(mentionsOf(topic, group)) }));
  const most = (side) => tallies.filter(({ counts }) => counts[side]).sort((a, b) => b.counts[side] - a.counts[side]);
  return { tallies, positive: most("positive"), negative: most("negative") };
}

function showShares() {
  const some = texts.filter(within(chosenGroup()));
  const counts = tally(some, polarityOf);
  const foreign = some.filter((text) => !text.english).length;
  $("total").textContent = counted(counts.all, "text") + (foreign ? `; ${number(foreign)} not English, and so unreliable` : "");
  const share = (side) =>
    make("p", { class: side }, make("b", {}, percent(counts[side] / counts.all)), ` ${side} `, quiet(number(counts[side])));
  $("shares").replaceChildren(...BEST_FIRST.map(share));
  $("share-bar").replaceChildren(bar(counts));
  $("save").disabled = !corrections.size;
  $("save").textContent = corrections.size ? `Save ${counted(corrections.size, "correction")}` : "No corrections yet";
}

function showThings() {
  const { tallies, positive, negative } = ranked(chosenGroup());
  const most = Math.max(1, positive[0]?.counts.positive ?? 0, negative[0]?.counts.negative ?? 0);
  const entry = ({ topic, counts }, side) => {
    const onclick = () => {
      [$("topic").value, $("feeling").value] = [topics.indexOf(topic), side ?? ""];
      showPassages();
      $("passages-heading").scrollIntoView();
      $("passages-heading").focus();
    };
    const figures = side
      ? [make("b", {}, number(counts[side])), quiet(` of ${number(counts.all)}`)]
      : [quiet(`+${number(counts.positive)} −${number(counts.negative)} of ${number(counts.all)}`)];
    const title = BEST_FIRST.map((each) => `${number(counts[each])} ${each}`).join(", ");
    const cells = [make("span", {}, topic.term), side ? bar(counts, most, [side]) : bar(counts), make("span", {}, ...figures)];
    return make("li", {}, make("button", { class: "thing", title, onclick }, ...cells));
  };
  for (const [id, side, list] of [["praised", "positive", positive], ["blamed", "negative", negative]]) {
    $(id).replaceChildren(...(list.length ? list.slice(0, 10).map((item) => entry(item, side)) : [make("li", {}, "Nothing.")]));
  }
  const own = tallies.filter(({ topic }) => topic.isOwn);
  $("own-section").hidden = !own.length;
  $("own").replaceChildren(...own.map((item) => entry(item)));
  const offered = tallies.filter(({ topic, counts }) => counts.all || topic.isOwn);
  const position = new Map(topics.map((topic, index) => [topic, index]));
  $("topic").replaceChildren();
  for (const { topic, counts } of offered.sort((a, b) => b.counts.all - a.counts.all)) {
    $("topic").add(new Option(`${topic.term.slice(0, 40)} (${number(counts.all)})`, position.get(topic)));
  }
}

function showGroups() {
  paged("groups", data.groups, 24, (group) => {
    const counts = tally(texts.filter(within(group)), polarityOf);
    const leaders = ranked(group);
    const onclick = () => {
      $("group").selectedIndex = data.groups.indexOf(group) + 1;
      showAll();
      $("group").focus();
    };
    const top = (side) => leaders[side].slice(0, 2).map(({ topic, counts }) => `${topic.term} (${counts[side]})`).join(", ");
    const figures = [number(counts.all), ...BEST_FIRST.map((side) => percent(counts[side] / counts.all || 0))];
    return make(
      "tr", {},
      make("th", { scope: "row" }, make("button", { onclick }, group)),
      ...figures.map((figure) => make("td", { class: "number" }, figure)),
      ...[bar(counts), top("positive"), top("negative")].map((cell) => make("td", { class: "wide" }, cell)),
    );
  });
}

// Passages and texts.

function marked({ text, at: [thingStart, thingEnd, markStart, markEnd, start, end] }) {
  const inside = [thingStart, thingEnd, markStart, markEnd].filter((cut) => cut > start && cut < end);
  const cuts = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
  const passage = make("p", { class: "text" });
  const mark = make("mark");
  cuts.slice(0, -1).forEach((from, i) => {
    const words = excerpt(text, from, cuts[i + 1]);
    const isMarked = from >= markStart && from < markEnd;
    if (isMarked && !mark.parentNode) passage.append(mark);
    (isMarked ? mark : passage).append(from >= thingStart && from < thingEnd ? make("b", {}, words) : words);
  });
  return passage;
}

function showPassages() {
  const [topic, feeling] = [topics[$("topic").value], $("feeling").value];
  const mentions = topic ? mentionsOf(topic, chosenGroup()) : [];
  const counts = tally(mentions);
  const options = BEST_FIRST.map((side) => new Option(`${side} (${number(counts[side])})`, side));
  $("feeling").replaceChildren(new Option(`any (${number(counts.all)})`, ""), ...options);
  $("feeling").value = feeling;
  paged("passages", mentions.filter(({ polarity }) => !feeling || polarity === feeling), 8, (mention) => {
    const onclick = () => {
      [$("search").value, $("filter").value] = [`#${mention.text.row}`, ""];
      showTexts();
      $("texts-heading").focus();
    };
    const about = [badge(mention.polarity, mention.polarity), quiet(place(mention.text)), make("button", { onclick }, "Whole text")];
    return make("li", { class: mention.polarity }, marked(mention), make("div", { class: "controls" }, ...about));
  });
}

const FILTERS = { "": () => true, corrected: (text) => corrections.has(text.text), "not English": (text) => !text.english };
const ORDERS = {
  "by row": (text) => text.index,
  "least certain first": (text) => text.certainty,
  "most negative first": (text) => text.score,
  "most positive first": (text) => -text.score,
};

function showTexts() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text, word) => word === `#${text.row}` || (text.lower ??= `${text.id}\n${text.text}`.toLowerCase()).includes(word);
  const passes = FILTERS[$("filter").value] ?? ((text) => polarityOf(text) === $("filter").value);
  const order = ORDERS[$("sort").value];
  const some = texts.filter(within(chosenGroup())).filter((text) => passes(text) && words.every((word) => has(text, word)));
  $("found").textContent = counted(some.length, "text");
  paged("texts", some.sort((a, b) => order(a) - order(b)), 25, textEntry);
}

function textEntry(text) {
  const [verdict, drawing] = [make("span"), make("div", { class: "trees" })];
  const showVerdict = () => {
    const corrected = corrections.get(text.text);
    const detail = corrected ? "corrected" : percent(text.certainty);
    verdict.replaceChildren(badge(polarityOf(text), corrected ?? text.polarity), " ", quiet(detail));
  };
  const onclick = async () => {
    const isOpen = button.getAttribute("aria-expanded") === "true";
    button.setAttribute("aria-expanded", !isOpen);
    drawing.replaceChildren(...(isOpen ? [] : await treesOf(text)));
  };
  const button = make("button", { "aria-expanded": false, onclick }, "Tree");
  const notes = [place(text), text.group && `${data.by} ${text.group}`, text.english ? null : "not English"].filter(Boolean).join(" · ");
  showVerdict();
  const controls = [verdict, quiet(notes), button, corrector(text.text, `the label of row ${text.row}`, showVerdict)];
  return make("li", {}, make("p", { class: "text" }, wholeText(text)), make("div", { class: "controls" }, ...controls), drawing);
}

// Trees, unpacked when the first is asked for. `packed_trees` in findings.py has the layout.

let packed;

async function sentencesOf(text) {
  packed ??= new Response(
    new Blob([Uint8Array.from(atob($("trees").textContent), (c) => c.charCodeAt(0))]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).arrayBuffer();
  const bytes = new Uint8Array(await packed);
  const plane = bytes.length / 20;
  const read = (row, at, size) => [0, 1, 2, 3].slice(0, size).reduce((sum, i) => sum | (bytes[(at + i) * plane + row] << (8 * i)), 0);
  const first = data.nodes.slice(0, text.index).reduce((a, b) => a + b, 0);
  const sentences = [];
  let [nodes, done] = [[], 0];
  for (let row = first; row < first + data.nodes[text.index]; row++) {
    const [a, b] = [read(row, 0, 4), read(row, 4, 4)];
    const [label, share, ...place] = [8, 10, 12, 14, 16, 18].map((at) => read(row, at, 2));
    const node = { label: data.labels[label], share, place, children: b > 0 ? [nodes.at(-a), nodes.at(-b)] : [] };
    if (b > 0) {
      Object.assign(node, { start: node.children[0].start, end: node.children[1].end });
      node.children.forEach((child) => (child.parent = node));
    } else {
      Object.assign(node, { start: done + a, end: (done += a - b) });
    }
    if (b) nodes.push(node);
    else sentences.push({ nodes: nodes.splice(0), sizes: place });
  }
  return sentences;
}

async function treesOf(text) {
  const panel = make("div", { class: "phrase controls" }, quiet("Choose a node to see or correct its label. Arrow keys move between nodes."));
  return [...(await sentencesOf(text)).map((sentence) => tree(text, sentence, panel)), panel];
}

// The places come from layout.py, and tree.css chooses between their two forms.
const placed = ([x, y, sideX, sideY]) => ({ transform: `translate(${sideX} ${sideY})`, style: `--upright: translate(${x}px, ${y}px)` });

function tree(text, { nodes, sizes: [width, height, sideWidth, sideHeight] }, panel) {
  const edges = (form, line) => make("path", { class: form, d: nodes.slice(0, -1).map((node) => line(node.place, node.parent.place)).join("") });
  const lines = [edges("upright", (a, b) => `M${a[0]} ${a[1]}V${b[1]}H${b[0]}`), edges("sideways", (a, b) => `M${a[2]} ${a[3]}H${b[2]}V${b[3]}`)];
  const words = nodes.filter((node) => !node.children.length).map(({ start, end, place }) => {
    const letters = Array.from(excerpt(text, start, end));
    return make("text", { class: "word", ...placed(place) }, ...letters.slice(0, data.longestWord), letters[data.longestWord] ? "…" : "");
  });
  for (const node of nodes) node.element = nodeElement(text, node, panel);
  nodes.at(-1).element.setAttribute("tabindex", 0);
  const size = { width: sideWidth, height: sideHeight, "data-hundreds": Math.ceil(width / 100), style: `--width: ${width}px; --height: ${height}px` };
  return make("figure", { class: "tree" }, make("svg", { ...size, role: "group" }, ...lines, ...words, ...nodes.map((node) => node.element)));
}

function nodeElement(text, node, panel) {
  const words = excerpt(text, node.start, node.end);
  const paint = () => {
    const { colour, ink, mark, label } = labelNamed(corrections.get(words)) ?? node.label;
    element.setAttribute("aria-label", `${words}: ${label}`);
    element.replaceChildren(
      make("circle", { r: 11, fill: colour, "stroke-dasharray": corrections.has(words) ? 3 : 0 }),
      make("text", { y: 4, fill: ink }, mark),
    );
  };
  const onfocus = () => {
    panel.parentNode.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
    element.setAttribute("aria-pressed", true);
    const verdict = badge(node.label.polarity, `${node.label.label} ${node.share}%`);
    panel.replaceChildren(make("q", {}, words), verdict, corrector(words, "the label of this phrase", paint));
  };
  const onkeydown = (event) => {
    const moves = { ArrowUp: node.parent, ArrowDown: node.children[0], ArrowLeft: node.parent?.children[0], ArrowRight: node.parent?.children[1] };
    if (event.key in moves) moves[event.key]?.element.focus();
    else if (event.key === "Enter" || event.key === " ") panel.querySelector("select").focus();
    else return;
    event.preventDefault();
  };
  const element = make("g", { class: "node", ...placed(node.place), role: "button", tabindex: -1, onfocus, onkeydown, onclick: () => element.focus() });
  paint();
  return element;
}

function showAll() {
  showShares();
  showThings();
  showPassages();
  showTexts();
}

loadCorrections();
addEventListener("storage", () => {  // another tab has changed them
  loadCorrections();
  showShares();
});
if ($("group")) {
  $("group").add(new Option("all"));
  for (const group of data.groups) $("group").add(new Option(group.slice(0, 60)));
  $("group").onchange = showAll;
  showGroups();
}
$("topic").onchange = $("feeling").onchange = showPassages;
$("search").oninput = $("filter").onchange = $("sort").onchange = showTexts;
$("save").onclick = save;
showAll();
