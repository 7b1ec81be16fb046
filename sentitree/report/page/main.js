// The whole page is drawn anew from the address and the corrections, whenever either changes.

function draw() {
  const focused = document.activeElement;
  drawShares();
  drawPoints();
  if (periods) drawTrend();
  drawPassages();
  breakdowns.forEach(drawGroups);
  drawThings();
  drawTexts();
  drawCorrections();
  (focused.isConnected ? focused : $(focused.id))?.focus({ preventScroll: true });
}

let drawnWidth = innerWidth;
addEventListener("resize", () => drawnWidth !== (drawnWidth = innerWidth) && draw());
addEventListener("hashchange", draw);
addEventListener("storage", () => {  // another tab has changed them
  loadCorrections();
  draw();
});
$("save").onclick = save;
loadCorrections();
draw();
