"use strict";
// Text goes in as text nodes alone, so nothing from a table is ever read as markup.
const byId = (id) => document.getElementById(id);
const { frames, parts, milliseconds, play, pause } = JSON.parse(byId("data").textContent);
const slider = byId("slider");
const button = byId("play");
let timer = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function block([role, ...content]) {
  if (role === "formula") {
    const [alt, ...tags] = content;
    const ink = getComputedStyle(document.body).color;
    const svg = tags.map((part) => parts[part]).join("<").replaceAll("currentColor", ink);
    const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    return Object.assign(new Image(), { src, alt });
  }
  const spans = content.map(([text, isBold]) => (isBold ? element("strong", text) : text));
  return element(role === "heading" ? "h2" : "p", ...spans);
}

function showPictures(pictures) {
  // Images are kept from frame to frame, since a new one would flash before it is decoded.
  const plots = byId("plots");
  while (plots.children.length > pictures.length) plots.lastChild.remove();
  while (plots.children.length < pictures.length) plots.append(new Image());
  pictures.forEach(([part, alt], place) => {
    Object.assign(plots.children[place], { decoding: "sync", src: parts[part], alt });
  });
}

function show(number) {
  const frame = frames[number];
  slider.value = number;
  slider.setAttribute("aria-valuetext", frame.caption);
  byId("caption").textContent = frame.caption;
  showPictures(frame.pictures);
  byId("values").replaceChildren(
    ...frame.values.map(([name, text]) => element("div", element("dt", name), element("dd", text))),
  );
  for (const id of ["warnings", "notes"]) {
    byId(id).replaceChildren(...frame[id].map((part) => element("p", parts[part])));
  }
  byId("explanation").replaceChildren(...frame.explanation.map((part) => block(parts[part])));
}

function setPlaying(isPlaying) {
  clearInterval(timer);
  timer = isPlaying ? setInterval(advance, milliseconds) : null;
  button.textContent = isPlaying ? pause : play;
}

function advance() {
  show((slider.valueAsNumber + 1) % frames.length);
  if (slider.valueAsNumber === frames.length - 1) setPlaying(false);
}

function toggle() {
  setPlaying(timer === null);
  if (timer !== null) advance();
}

slider.addEventListener("input", () => {
  setPlaying(false);
  show(slider.valueAsNumber);
});
slider.addEventListener("keydown", (event) => {
  if (event.key === " ") {
    event.preventDefault();
    toggle();
  }
});
button.addEventListener("click", toggle);
show(0);
