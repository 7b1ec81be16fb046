// A label for a text or a phrase, by its words, which is what training sees. The browser keeps them.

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

const polarityOf = (text) => labelNamed(corrections.get(text.text))?.polarity ?? text.polarity;

function correct(words, name, owner) {
  if (name) corrections.set(words, name);
  else corrections.delete(words);
  withStorage((storage) => storage.setItem(STORE, JSON.stringify([...corrections])));
  draw();
  const others = texts.filter((text) => text.text === words && text !== owner).length;
  $("effect").textContent = owner && others ? `This also changed ${counted(others, "other row")} with just these words.` : "";
}

function corrector(words, owner, id, what) {
  const options = data.labels.map(({ label }) => new Option(label, label));
  const onchange = () => correct(words, element.value, owner);
  const element = make("select", { id, "aria-label": `Correct ${what}`, onchange }, new Option("not corrected", ""), ...options);
  element.value = corrections.get(words) ?? "";
  return element;
}

function save() {
  const lines = [...corrections].map(([text, correction]) => `${JSON.stringify({ text, correction })}\n`);
  make("a", { href: URL.createObjectURL(new Blob(lines)), download: "corrections.jsonl" }).click();
}

function drawCorrections() {
  $("save").hidden = $("corrections-section").hidden = !corrections.size;
  $("save").textContent = `Save ${counted(corrections.size, "correction")}`;
  $("effect").textContent = "";
  const rows = Map.groupBy(texts.filter((text) => corrections.has(text.text)), (text) => text.text);
  const entry = ([words, name]) => {
    const undo = make("button", { onclick: () => correct(words, "") }, "Undo");
    const reach = rows.has(words) ? `the whole of ${counted(rows.get(words).length, "row")}` : "a phrase";
    const controls = make("div", { class: "controls" }, badge(labelNamed(name).polarity, name), quiet(reach), undo);
    return make("li", {}, make("p", { class: "text" }, words), controls);
  };
  $("corrections").replaceChildren(...[...corrections].map(entry));
}
