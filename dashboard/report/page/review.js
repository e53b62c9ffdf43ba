// The parts of the page that hold images: typical ones, the queue of suspects, and the reader's marks.

const QUEUE_PAGE = 5;
const MARKS_PAGE = 12;

for (const row of $$(".class")) {
  const code = Number(row.dataset.code);
  const typical = data.typical[code];
  row.append(box("tiles", ...typical.map((image) => tile(image, typical))));
  $("button.link", row).onclick = () => {
    const images = allImages.filter((image) => data.studied[image] === code).sort(byFile);
    openGallery([chip(code)], `${counted(images.length, "image")} had this label in the study.`, images, () => []);
  };
}

const fileOrder = new Intl.Collator("en", { numeric: true });
const byFile = (a, b) => fileOrder.compare(data.files[a], data.files[b]);
const suspectImages = data.suspects.map(([image]) => image);

function suspectCard([image, suggested, tally]) {
  const label = data.labels[image];
  const rivals = answersFor(image, data.answers).filter(([code]) => code >= 0 && code !== label);
  const given = rivals.length > 1 ? "given another class, most often" : "given";
  return box(
    "card suspect",
    namedTile(image, suspectImages),
    box(
      "",
      make("p", {}, "Labelled ", chip(label), `, but ${tally} ${given} `, chip(suggested), "."),
      box("examples", examples(label, image), examples(suggested, image)),
      controls(image, suggested),
    ),
  );
}

$("#queue").append(paged(data.suspects, QUEUE_PAGE, "", suspectCard));

$("#sample").onclick = () => {
  const drawn = allImages.filter((image) => thumbnails[image]).map((image) => [Math.random(), image]);
  const images = drawn.sort((a, b) => a[0] - b[0]).slice(0, GALLERY_PAGE).map(([, image]) => image);
  openGallery(["A random sample"], "Drawn from all the pictures in this report. Click one to mark it.", images);
};

$("#search").onsubmit = (event) => {
  event.preventDefault();
  const part = $("#search input").value.trim();
  const images = allImages.filter((image) => data.files[image].toLowerCase().includes(part.toLowerCase()));
  const title = part ? `Files with “${part}”` : "All images";
  openGallery([title], `${counted(images.length, "image")}.`, images.sort(byFile));
};

/** Bring everything that shows a mark up to date. */
function showMarks() {
  const marked = [...review.marks.keys()].reverse();
  const state = `${counted(marked.length, "mark")}, ${review.unsaved ? "not saved yet" : "saved"}`;
  $("#state").textContent = marked.length ? `${state}.` : "You have not marked any image yet.";
  Object.assign($("#reminder"), { hidden: !marked.length, textContent: state });
  $("#reminder").classList.toggle("unsaved", review.unsaved);
  $("#save button").disabled = !marked.length;
  if (document.activeElement !== $("#reviewer")) $("#reviewer").value = review.reviewer;

  function markedTile(image) {
    const { label, comment } = markOf(image);
    return namedTile(image, marked, [chip(data.labels[image])], [label !== null && `→ ${label}`], [comment]);
  }
  $("#marked").replaceChildren(paged(marked, MARKS_PAGE, "tiles", markedTile));
  for (const shown of $$("button.tile")) $(".flag", shown).textContent = flagOf(Number(shown.dataset.image));
  for (const shown of $$(".controls")) shown.refresh();
}

$("#reviewer").maxLength = data.limits.name;
$("#reviewer").oninput = (event) => {
  review.reviewer = event.target.value;
  keep();
};
$("#save").onsubmit = (event) => {
  event.preventDefault();
  saveReview();
};
showMarks();
