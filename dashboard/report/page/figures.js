// Drawing the figures, and finding the images behind a node or a cell.

const config = jsonIn($("#config"));

function openNode(panel, [node]) {
  const onNode = (rows) => rows.filter((row) => row[0] === node).map((row) => row.slice(1));
  const [tested, trained] = [new Map(onNode(panel.test)), new Map(onNode(panel.training))];
  function notes(image) {
    const answer = tested.get(image);
    const outcome = answer < 0 ? "given no class" : answer === data.studied[image] ? "right" : "wrong";
    const roles = [trained.has(image) && "Training image", tested.has(image) && `Tested: ${outcome}`];
    return [[chip(data.studied[image])], [roles.filter(Boolean).join(". ")]];
  }
  openGallery(
    [`${panel.word} ${node + 1}: `, chip(panel.labels[node])],
    `${counted(tested.size, "test image")} and ${counted(trained.size, "training image")} landed here (${panel.name}).`,
    [...new Set([...tested.keys(), ...trained.keys()])],
    notes,
  );
}

function openCell(panel, [actual, given]) {
  const rows = panel.answers.filter(([image, answer]) => answer === given && data.studied[image] === actual);
  const times = new Map(rows.sort((a, b) => b[2] - a[2]).map(([image, , count]) => [image, count]));
  openGallery(
    ["Labelled ", chip(actual), ", given ", chip(given)],
    `${counted(times.size, "image")}, over all repeats (${panel.name}).`,
    [...times.keys()],
    (image) => [[`${times.get(image)} of ${counted(timesTested(answersFor(image, panel.answers)), "time")}`]],
  );
}

/** Each figure is drawn when it is first shown, since Plotly cannot measure a hidden one. */
async function draw(figure) {
  const plot = $(".plot", figure);
  const source = $("script", plot);
  if (!source) return fit(plot);
  const { data: traces, layout } = jsonIn(source);
  source.remove();
  const font = { family: getComputedStyle(document.body).fontFamily, size: 13, color: "#1d2731", ...layout.font };
  await Plotly.newPlot(plot, traces, { ...layout, font, width: plot.clientWidth, dragmode: false }, config);
  const open = { node: openNode, cell: openCell }[plot.dataset.click];
  if (open) {
    const clicks = $(":scope > script", plot.closest(".panel"));
    plot.on("plotly_click", ({ points: [point] }) => point.customdata && open(jsonIn(clicks), point.customdata));
    plot.on("plotly_hover", () => plot.classList.add("pointing"));
    plot.on("plotly_unhover", () => plot.classList.remove("pointing"));
  }
  plot.classList.add("drawn");
}

function fit(plot) {
  if (plot.clientWidth && plot.clientWidth !== plot.layout.width) Plotly.relayout(plot, { width: plot.clientWidth });
}

for (const views of $$(".views")) {
  const [buttons, figures] = [$$(".switch button", views), $$("figure", views)];
  buttons.forEach((pressed, chosen) => {
    pressed.onclick = () => {
      buttons.forEach((each, place) => each.setAttribute("aria-pressed", place === chosen));
      figures.forEach((figure, place) => (figure.hidden = place !== chosen));
      draw(figures[chosen]);
    };
  });
}

addEventListener("resize", () => $$(".plot.drawn").forEach(fit));
const firstShown = $$("figure:not([hidden])");
addEventListener("beforeprint", () => firstShown.forEach(draw));
// One at a time, so that the top of the page can be read while the figures are drawn.
for (const figure of firstShown) {
  await new Promise((resolve) => setTimeout(resolve));
  await draw(figure);
}
