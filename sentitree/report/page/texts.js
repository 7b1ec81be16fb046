// All the texts, to search, filter and sort.

const FILTERS = new Map([
  ["corrected", (text) => corrections.has(text.text)],
  ["not English", (text) => !text.english],
  ...POLARITIES.map((side) => [side, (text) => polarityOf(text) === side]),
]);
const ORDERS = {
  "": (text) => text.index,
  "least certain first": (text) => text.certainty,
  "most negative first": (text) => text.score,
  "most positive first": (text) => -text.score,
};

// Letter case, accents, spacing and the shape of quotes make no difference.
const plain = (words) =>
  words.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼ`]/g, "'").replace(/[“”„]/g, '"').replace(/\s+/g, " ").toLowerCase();

// A text must have each word and each "quoted phrase". `#12` is row 12 alone.
function matcher(query) {
  const tests = [...plain(query).matchAll(/"([^"]+)"?|[^ "]+/g)].map(([word, phrase]) => {
    if (/^#\d+$/.test(word)) return (text) => text.row === Number(word.slice(1));
    return (text) => (text.plain ??= plain(`${text.id} | ${wholeText(text)}`)).includes(phrase ?? word);
  });
  return (text) => tests.every((test) => test(text));
}

function textEntry(text) {
  const corrected = corrections.get(text.text);
  const verdict = make("span", {}, badge(polarityOf(text), corrected ?? text.polarity), " ", quiet(corrected ? "corrected" : percent(text.certainty)));
  const isOpen = chosen("tree") === String(text.row);
  const onclick = () => choose({ tree: isOpen ? "" : text.row }, true);
  const groups = breakdowns.map(({ column, groups: names, ofTexts }) => `${column} ${names[ofTexts[text.index]]}`);
  const controls = [
    verdict,
    quiet([place(text), ...groups, ...(text.english ? [] : ["not English"])].join(" · ")),
    make("button", { id: `tree:${text.index}`, "aria-expanded": isOpen, onclick }, "Tree"),
    corrector(text.text, text, `correct:${text.index}`, `the label of row ${text.row}`),
  ];
  return make("li", {}, make("p", { class: "text" }, wholeText(text)), make("div", { class: "controls" }, ...controls), isOpen ? treesOf(text) : "");
}

function drawTexts() {
  if ($("search").value !== chosen("search")) $("search").value = chosen("search");
  $("search").oninput = () => choose({ search: $("search").value, texts: "" }, Boolean(chosen("search")));
  menu($("show"), "show", { texts: "" });
  menu($("sort"), "sort", { texts: "" });
  const order = ORDERS[$("sort").value];
  const some = texts.filter(within(choice())).filter(FILTERS.get($("show").value) ?? Boolean).filter(matcher(chosen("search")));
  $("found").textContent = counted(some.length, "text");
  paged("texts", some.sort((a, b) => order(a) - order(b)), 10, textEntry);
}
