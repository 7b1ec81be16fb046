// What the reader has chosen. It lives in the address alone, so Back, reload and links restore it.

const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

// A small step, such as a typed letter, gets no place of its own in the history.
function choose(values, isSmallStep = false) {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(values)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  history[isSmallStep ? "replaceState" : "pushState"](null, "", `#${state}`);
  draw();
}

function goTo(heading, values) {
  choose(values);
  $(heading).scrollIntoView();
  $(heading).focus();
}

// For each breakdown, the index of the chosen group, or null for all.
function choice(ignores = () => false) {
  return breakdowns.map((breakdown) => {
    const at = breakdown.groups.indexOf(chosen(breakdown.key));
    return at < 0 || ignores(breakdown) ? null : at;
  });
}

const within = (groups) => (text) => groups.every((group, at) => group === null || breakdowns[at].ofTexts[text.index] === group);

function mentionsOf(subject, groups) {
  const isWithin = within(groups);
  return subject.mentions.filter(({ text }) => isWithin(text));
}

// A menu that shows one value of the state and sets it. Its first option is the default.
function menu(element, name, resets = {}) {
  element.value = chosen(name);
  if (element.selectedIndex < 0) element.selectedIndex = 0;
  element.onchange = () => choose({ ...resets, [name]: element.value });
}

// A list of which the state says how much is shown.
function paged(id, items, size, entry) {
  const shown = Number(chosen(id)) || size;
  const more = $(`${id}-more`);
  $(id).replaceChildren(...items.slice(0, shown).map(entry));
  more.hidden = shown >= items.length;
  more.textContent = `Show more (${number(items.length - shown)} left)`;
  more.onclick = () => {
    choose({ [id]: shown + size }, true);
    $(id).children[shown].querySelector("button").focus();
  };
}
