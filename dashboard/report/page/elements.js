// The report's data and the small pieces of the page. All the scripts are joined into one module.
// Users' text only ever becomes text nodes, and never the key of a plain object.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const jsonIn = (element) => JSON.parse(element.textContent);

const data = jsonIn($("#catalogue"));
const thumbnails = jsonIn($("#thumbnails"));
const allImages = data.hashes.map((_, image) => image);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const box = (className, ...children) => make("div", { className }, ...children);
const button = (text, onclick) => make("button", { type: "button", onclick }, text);

function chip(code) {
  if (code < 0) return make("em", {}, "no class");
  return make("bdi", { className: "chip", style: `--colour: ${data.colours[code]}` }, data.classes[code]);
}

function picture(image) {
  if (!thumbnails[image]) return make("span", { className: "blank" }, "Picture left out");
  return make("img", { src: `data:image/jpeg;base64,${thumbnails[image]}`, alt: data.files[image] });
}

/** An image that opens larger among its companions. Each of `lines` is a list of things to write below it. */
function tile(image, companions, lines = []) {
  const onclick = () => openViewer(companions, companions.indexOf(image));
  const element = make(
    "button",
    { className: "tile", title: data.files[image], onclick },
    picture(image),
    make("span", { className: "flag" }, flagOf(image)),
    ...lines.map((parts, place) => make("span", { className: place ? "line" : "line file" }, ...parts)),
  );
  element.dataset.image = image;
  return element;
}

const namedTile = (image, companions, ...lines) =>
  tile(image, companions, [[make("bdi", {}, data.files[image])], ...lines]);

/** Typical images of a class, to judge another image against. */
function examples(code, except, { still = false } = {}) {
  const images = (data.typical[code] ?? []).filter((image) => image !== except);
  const shown = images.slice(0, 3).map((image) => (still ? box("tile", picture(image)) : tile(image, images)));
  return shown.length > 0 && box("", make("p", {}, "Typical of ", chip(code)), box("tiles", ...shown));
}

function pager(text, previous, next) {
  const step = (label, action) => Object.assign(button(label, action), { disabled: !action });
  return box("pager", step("Previous", previous), make("span", {}, text), step("Next", next));
}

/** A list that draws one page of its items at a time. */
function paged(items, size, className, draw) {
  const element = box("paged");
  function show(start) {
    const end = Math.min(start + size, items.length);
    const turn = (to) => () => {
      show(to);
      if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
    };
    element.replaceChildren(box(className, ...items.slice(start, end).map((item) => draw(item))));
    if (items.length <= size) return;
    const text = `${number(start + 1)} to ${number(end)} of ${number(items.length)}`;
    element.append(pager(text, start > 0 && turn(start - size), end < items.length && turn(end)));
  }
  show(0);
  return element;
}
