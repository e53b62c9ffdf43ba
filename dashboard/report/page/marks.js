// The reader's marks: kept in the browser as they are made, and saved as a review file.

const STORAGE_KEY = `texsom-review-${data.key}`;
const FLAGS = { confirm: "Confirmed", relabel: "Relabelled", exclude: "Excluded", comment: "Comment" };
const review = { marks: new Map(), reviewer: "", unsaved: false };

/** The name of the label that the reader sees, which is the dataset's when the report was made. */
const seenLabel = (image) => data.classes[data.labels[image]] ?? null;
const markOf = (image) => review.marks.get(image) ?? { action: "comment", label: null, comment: "" };
const flagOf = (image) => (review.marks.has(image) ? FLAGS[markOf(image).action] : "");

function restore() {
  try {
    const kept = JSON.parse(localStorage.getItem(STORAGE_KEY));
    if (kept) Object.assign(review, kept, { marks: new Map(kept.marks) });
  } catch {
    warnNotKept();
  }
}

function keep() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...review, marks: [...review.marks] }));
  } catch {
    warnNotKept();
  }
  showMarks();
}

function warnNotKept() {
  $("#kept").textContent = "This browser cannot keep your marks, so save them before you close the page.";
}

/** A mark with no verdict has the action "comment", and is dropped when it has no comment either. */
function changeMark(image, changes) {
  const mark = { ...markOf(image), ...changes };
  if (mark.action === "comment" && !mark.comment.trim()) review.marks.delete(image);
  else review.marks.set(image, mark);
  review.unsaved = review.marks.size > 0;
  keep();
}

/** The dataset's classes, then those that the reader has made up. */
function classChoices() {
  const given = [...review.marks.values()].map((mark) => mark.label).filter((label) => label !== null);
  return [...new Set([...data.offered, ...given])];
}

/** Names that differ only in case are one class, as they are when the review is imported. */
function knownSpelling(name) {
  const folded = (text) => text.normalize("NFC").toLowerCase();
  return classChoices().find((known) => folded(known) === folded(name)) ?? name;
}

function saveReview() {
  const changes = [...review.marks].map(([image, mark]) => ({
    image: data.hashes[image],
    file: data.files[image],
    seen: seenLabel(image),
    ...mark,
  }));
  const reviewer = review.reviewer.trim();
  const file = { format: "texsom-review", version: data.version, dataset: data.dataset, reviewer, changes };
  const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 1)], { type: "application/json" }));
  const name = `review ${data.dataset} ${reviewer}`.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80);
  make("a", { href, download: `${name}.json` }).click();
  review.unsaved = false;
  keep();
}

addEventListener("beforeunload", (event) => {
  if (review.unsaved) event.preventDefault();
});

// The same report may be open in two tabs, and neither should overwrite the other's marks.
addEventListener("storage", (event) => {
  if (event.key !== STORAGE_KEY) return;
  restore();
  showMarks();
});

restore();
