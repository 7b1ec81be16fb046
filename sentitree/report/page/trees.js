// A text's trees, unpacked when the first is asked for. `packing.py` has the layout.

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

let opened = {};

// The open drawing is kept, so that a correction leaves the reader at the same node.
function treesOf(text) {
  if (opened.text !== text) {
    const panel = make("div", { class: "phrase controls" }, quiet("Choose a node to see or correct its label. Arrow keys move between nodes."));
    const own = (opened = { text, element: make("div", { class: "trees" }), nodes: [] });
    sentencesOf(text).then((sentences) => {
      own.nodes = sentences.flatMap(({ nodes }) => nodes);
      own.element.append(...sentences.map((sentence) => tree(text, sentence, panel)), panel);
    });
  }
  for (const node of opened.nodes) node.paint();
  return opened.element;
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
  node.paint = () => {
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
    panel.replaceChildren(make("q", {}, words), verdict, corrector(words, text, "correct-phrase", "the label of this phrase"));
  };
  const onkeydown = (event) => {
    const moves = { ArrowUp: node.parent, ArrowDown: node.children[0], ArrowLeft: node.parent?.children[0], ArrowRight: node.parent?.children[1] };
    if (event.key in moves) moves[event.key]?.element.focus();
    else if (event.key === "Enter" || event.key === " ") panel.querySelector("select").focus();
    else return;
    event.preventDefault();
  };
  const element = make("g", { class: "node", ...placed(node.place), role: "button", tabindex: -1, onfocus, onkeydown, onclick: () => element.focus() });
  node.paint();
  return element;
}
