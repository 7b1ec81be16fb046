// The shares, and the lists of problems, likings and things.

function drawShares() {
  const some = texts.filter(within(choice()));
  const counts = tally(some, polarityOf);
  const foreign = some.filter((text) => !text.english).length;
  $("total").textContent = counted(counts.all, "text") + (foreign ? `; ${number(foreign)} not English, and so unreliable` : "");
  const share = (side) =>
    make("p", { class: side }, make("b", {}, percent(counts[side] / counts.all)), ` ${side} `, quiet(number(counts[side])));
  $("shares").replaceChildren(...POLARITIES.map(share));
  $("share-bar").replaceChildren(bar(counts, counts.all, POLARITIES));
}

// Those that the chosen groups mention, each with its counts.
function ranked(some, side) {
  const groups = choice();
  const tallies = some.map((subject) => ({ subject, counts: tally(mentionsOf(subject, groups)) }));
  return tallies.filter(({ counts }) => counts[side]).sort((a, b) => b.counts[side] - a.counts[side]);
}

function subjectEntry(subject, feeling, picture, ...figures) {
  const onclick = () => goTo("passages-heading", { about: subject.key, feeling, passages: "" });
  const name = make("span", {}, make("span", { class: "term" }, subject.term), " ", changeBadge(subject));
  const attributes = { class: "subject", id: `${subject.key}:${feeling}`, "aria-pressed": chosen("about") === subject.key, onclick };
  return make("li", {}, make("button", attributes, name, picture, make("span", {}, ...figures)));
}

function drawPoints() {
  const total = texts.filter(within(choice())).length;
  const lists = [["problems", "negative", ranked(problems, "negative")], ["likings", "positive", ranked(likings, "positive")]];
  const most = Math.max(...lists.map(([, , list]) => list[0]?.counts.all ?? 1));
  for (const [id, side, list] of lists) {
    paged(id, list, 10, ({ subject, counts }) =>
      subjectEntry(subject, "", bar(counts, most, [side]), make("b", {}, number(counts.all)), quiet(percent(counts.all / total))),
    );
  }
}

function drawThings() {
  const lists = [["blamed", "negative", ranked(topics, "negative")], ["praised", "positive", ranked(topics, "positive")]];
  const most = Math.max(...lists.map(([, side, list]) => list[0]?.counts[side] ?? 1));
  for (const [id, side, list] of lists) {
    paged(id, list, 5, ({ subject, counts }) =>
      subjectEntry(subject, side, bar(counts, most, [side]), make("b", {}, number(counts[side])), quiet(`of ${number(counts.all)}`)),
    );
  }
  const own = topics.filter(({ isOwn }) => isOwn).map((subject) => {
    const counts = tally(mentionsOf(subject, choice()));
    const figures = `${number(counts.negative)} negative, ${number(counts.positive)} positive of ${number(counts.all)}`;
    return subjectEntry(subject, "", bar(counts, counts.all, POLARITIES), quiet(figures));
  });
  $("own-section").hidden = !own.length;
  $("own").replaceChildren(...own);
}
