// The buttons with which one image is confirmed, relabelled, excluded or commented on.

function controls(image, suggested = -1) {
  const seen = seenLabel(image);
  const rival = data.classes[suggested];
  const holds = (action, label) => markOf(image).action === action && markOf(image).label === label;
  const decide = (action, label = null) => changeMark(image, { action, label });
  const relabel = (name) => (name === seen ? decide("confirm") : decide("relabel", name));

  const verdicts = [
    seen !== null && ["Label is right", "confirm", null],
    rival !== seen && data.offered.includes(rival) && [`It is ${rival}`, "relabel", rival],
    ["Exclude", "exclude", null],
  ].filter(Boolean);
  const buttons = verdicts.map(([text, action, label]) =>
    button(text, () => (holds(action, label) ? decide("comment") : decide(action, label))),
  );
  buttons.at(-1).title = "Leave this image out of future studies";

  // Options are told apart by their place, since a class may have any name.
  let choices = [];
  const menu = make("select", { ariaLabel: "Relabel" });
  menu.onchange = () => {
    const chosen = choices[menu.selectedIndex - 1];
    naming.hidden = chosen !== undefined;
    if (chosen === undefined) newName.focus();
    else relabel(chosen);
    menu.selectedIndex = 0;
  };

  const newName = make("input", { ariaLabel: "New class", placeholder: "Name of the new class", required: true });
  Object.assign(newName, { maxLength: data.limits.name, pattern: ".*\\S.*" });
  const naming = make("form", { className: "row", hidden: true }, newName, make("button", {}, "Use this class"));
  naming.onsubmit = (event) => {
    event.preventDefault();
    const name = newName.value.replace(/[\0-\x1f\x85]/g, " ").trim();
    if (name) relabel(knownSpelling(name));
    naming.hidden = true;
  };

  const comment = make("textarea", { ariaLabel: "Comment", placeholder: "Comment", rows: 1 });
  comment.maxLength = data.limits.comment;
  comment.oninput = () => changeMark(image, { comment: comment.value });

  const outcome = box("outcome");
  const row = box("row", ...buttons.slice(0, -1), menu, buttons.at(-1));
  const element = box("controls", row, naming, comment, outcome);
  element.refresh = () => {
    const mark = markOf(image);
    verdicts.forEach(([, action, label], place) => buttons[place].setAttribute("aria-pressed", holds(action, label)));
    choices = classChoices();
    const options = ["Another class…", ...choices, "+ A new class…"];
    menu.replaceChildren(...options.map((text) => make("option", {}, text)));
    if (document.activeElement !== comment) comment.value = mark.comment;
    outcome.replaceChildren();
    if (mark.action === "comment") return;
    const undo = Object.assign(button("Undo", () => decide("comment")), { className: "link" });
    outcome.append(`${flagOf(image)}${mark.label === null ? "" : ` as “${mark.label}”`}. `, undo);
  };
  element.refresh();
  return element;
}
