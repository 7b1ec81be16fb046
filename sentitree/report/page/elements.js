// Building blocks. Users' text enters the page only as text nodes and attribute values.

const $ = (id) => document.getElementById(id);
const BEST_FIRST = ["positive", "neutral", "negative"];
const SIGNS = { negative: "−", neutral: "○", positive: "+" };
const DRAWN = ["svg", "g", "path", "circle", "text", "title"];

function make(tag, attributes = {}, ...children) {
  const element = DRAWN.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const number = new Intl.NumberFormat("en").format;
const counted = (count, unit) => `${number(count)} ${unit}${count === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share || 0)}%`);
const quiet = (words) => make("span", { class: "quiet" }, words);
const badge = (polarity, words) => make("span", { class: `badge ${polarity}` }, `${SIGNS[polarity]} ${words}`);

function bar(counts, whole = counts.all, sides = BEST_FIRST) {
  const part = (side) => make("i", { class: side, style: `width: ${(100 * counts[side]) / whole}%` });
  return make("span", { class: "bar" }, ...sides.filter((side) => counts[side]).map(part));
}
