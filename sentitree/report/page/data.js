// The findings, as `html.py` wrote them. Nothing here changes afterwards.

const data = JSON.parse($("data").textContent);
const POLARITIES = BEST_FIRST.toReversed();

const texts = data.texts.map((values, index) => {
  const text = { index };
  data.fields.forEach((field, i) => (text[field] = values[i]));
  return text;
});
for (const [index, replacements] of data.markup) texts[index].markup = replacements;

const breakdowns = data.breakdowns.map(([column, groups, ofTexts, isByMonth], at) => ({ column, groups, ofTexts, isByMonth, key: `by${at + 1}` }));
const periods = data.periods && { unit: data.periods[0], names: data.periods[1], ofTexts: data.periods[2] };
const changes = new Map(data.changes.map(([choice, each]) => [JSON.stringify(choice), each]));

const [problems, likings, topics] = [["problem", data.problems], ["liking", data.likings], ["topic", data.topics]].map(([kind, subjects]) =>
  subjects.map(([term, isOwn, mentions]) => ({
    kind,
    key: `${kind}:${term}`,
    term,
    isOwn,
    mentions: mentions.map(([text, side, ...at]) => ({ text: texts[text], polarity: POLARITIES[side], at })),
  })),
);
const subjects = new Map([...problems, ...likings, ...topics].map((subject) => [subject.key, subject]));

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
  if (!text.markup) return text.text.trim();
  const points = Array.from(text.text);
  for (const [from, to, shown] of text.markup) if (shown) points.fill("", from, to)[from] = shown;
  return points.join("").trim();
}

const place = (text) => `row ${text.row}${text.id ? ` · id ${text.id}` : ""}`;

function tally(items, polarityOf = (item) => item.polarity) {
  const counts = { negative: 0, neutral: 0, positive: 0, all: items.length };
  for (const item of items) counts[polarityOf(item)]++;
  return counts;
}
