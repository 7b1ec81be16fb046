// The passages behind one problem, liking or thing.

const MOST_IN_MENU = 300;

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

function passageEntry(mention, { kind }) {
  const onclick = () => goTo("texts-heading", { search: `#${mention.text.row}`, show: "" });
  const about = [...(kind === "topic" ? [badge(mention.polarity, mention.polarity)] : []), quiet(place(mention.text)), make("button", { onclick }, "Whole text")];
  return make("li", { class: mention.polarity }, marked(mention), make("div", { class: "controls" }, ...about));
}

// The chosen subject stays in the menu even where the chosen groups never mention it.
function drawSubjectMenu(subject) {
  const groups = choice();
  const option = (each) => new Option(`${each.term.slice(0, 40)} (${number(mentionsOf(each, groups).length)})`, each.key);
  const kinds = Object.entries({ Problems: problems, Likings: likings, Things: topics }).map(([label, some]) => {
    const offered = ranked(some, "all").slice(0, MOST_IN_MENU).map((each) => each.subject);
    const kept = some.filter((each) => each.isOwn || each === subject);
    return make("optgroup", { label }, ...[...new Set([...offered, ...kept])].map(option));
  });
  $("about").replaceChildren(...kinds.filter((kind) => kind.children.length));
  menu($("about"), "about", { feeling: "", passages: "" });
  $("about").value = subject?.key ?? "";
}

function drawPassages() {
  const subject = subjects.get(chosen("about")) ?? (ranked(problems, "all")[0] ?? ranked(topics, "all")[0])?.subject;
  drawSubjectMenu(subject);
  const mentions = subject ? mentionsOf(subject, choice()) : [];
  const counts = tally(mentions);
  const options = POLARITIES.map((side) => new Option(`${side} (${number(counts[side])})`, side));
  $("feeling").replaceChildren(new Option(`any (${number(counts.all)})`, ""), ...options);
  menu($("feeling"), "feeling", { passages: "" });
  $("feeling").parentNode.hidden = subject?.kind !== "topic";

  const fits = ({ polarity }) => !$("feeling").value || polarity === $("feeling").value;
  paged("passages", mentions.filter(fits), 6, (mention) => passageEntry(mention, subject));
  if (periods && subject) {
    const having = new Set(subject.mentions.filter(fits).map(({ text }) => text));
    $("subject-trend").className = subject.kind === "problem" ? "negative" : subject.kind === "liking" ? "positive" : $("feeling").value || "neutral";
    $("subject-trend").replaceChildren(...overTimeFigure((text) => having.has(text), `Share of the texts with “${subject.term}”`, 140));
  }
}
