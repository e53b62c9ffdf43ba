// A grid of thumbnails that reports which one was clicked. Captions are set as text, never as HTML.
export default function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".gallery");
  grid.style.setProperty("--side", `${data.side}px`);
  grid.replaceChildren(
    ...data.tiles.map((tile) => {
      const button = document.createElement("button");
      const image = Object.assign(document.createElement("img"), { src: tile.source, alt: tile.file });
      const lines = tile.lines.map((line) => Object.assign(document.createElement("span"), { textContent: line }));
      button.title = [...new Set([tile.file, ...tile.lines])].join("\n");
      button.style.setProperty("--class", tile.colour);
      button.append(image, ...lines);
      button.disabled = !data.clickable;
      button.onclick = () => setTriggerValue("clicked", tile.id);
      return button;
    }),
  );
}
