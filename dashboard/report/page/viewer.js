// The two dialogs: a gallery of images, and one image at full size.

const GALLERY_PAGE = 18;

function openDialog(dialog, title, ...content) {
  $("h3", dialog).replaceChildren(...title);
  $(".body", dialog).replaceChildren(...content);
  if (!dialog.open) dialog.showModal();
}

/** `notes` gives the lines to write below an image's name. */
function openGallery(title, summary, images, notes = (image) => [[chip(data.labels[image])]]) {
  const tiles = paged(images, GALLERY_PAGE, "tiles", (image) => namedTile(image, images, ...notes(image)));
  openDialog($("#gallery"), title, make("p", { className: "small" }, summary), tiles);
}

/** [answer, times] for an image, commonest first. */
function answersFor(image, answers) {
  const own = answers.filter((row) => row[0] === image);
  return own.map((row) => row.slice(1)).sort((a, b) => b[1] - a[1]);
}

const timesTested = (answers) => answers.reduce((sum, [, times]) => sum + times, 0);

function facts(image, answers) {
  const [label, studied] = [data.labels[image], data.studied[image]];
  const said = answers.flatMap(([code, times], place) => [place ? ", " : "", chip(code), ` (${times})`]);
  const lines = [
    ["Label: ", chip(label), ...(label === studied ? [] : [" (in this study it was ", chip(studied), ")"])],
    data.leftOut.includes(image) && ["It has been left out of the dataset since this study."],
    data.specimens[image] && [`Specimen: ${data.specimens[image]}`],
    answers.length
      ? [`The best setting's answers in ${counted(timesTested(answers), "test")}: `, ...said]
      : ["It was never tested in this study."],
  ];
  return lines.filter(Boolean).map((parts) => make("p", {}, ...parts));
}

function openViewer(images, place) {
  const image = images[place];
  const answers = answersFor(image, data.answers);
  const [rival] = answers.find(([code]) => code >= 0 && code !== data.labels[image]) ?? [-1];
  const step = (by) => images[place + by] !== undefined && (() => openViewer(images, place + by));
  const steps = pager(`${number(place + 1)} of ${number(images.length)}`, step(-1), step(1));
  const beside = [data.labels[image], rival].map((code) => examples(code, image, { still: true }));
  openDialog(
    $("#viewer"),
    [data.files[image]],
    box("stage", picture(image), images.length > 1 && steps),
    box("about", ...facts(image, answers), controls(image, rival), box("examples", ...beside)),
  );
}

addEventListener("keydown", (event) => {
  if (!$("#viewer").open || event.target.matches("input, textarea, select")) return;
  $$("#viewer .pager button")[["ArrowLeft", "ArrowRight"].indexOf(event.key)]?.click();
});

for (const dialog of $$("dialog")) {
  dialog.onmousedown = (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const outside = event.x < left || event.x > right || event.y < top || event.y > bottom;
    if (outside && event.target === dialog) dialog.close();
  };
}
