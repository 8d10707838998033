// A text box that offers names. It picks none by itself: that takes a click, or arrows and Enter.

import { fill, html } from "dom.js";

const MOST_OFFERED = 50;

/** `offer` gives the names for a text, and may be async. `choose` gets the user's choice. */
export function combobox(input, { offer, choose }) {
  const id = `${input.id}-offers`;
  const list = html("ul", { id, class: "offers", role: "listbox", tabindex: -1 });
  let [names, active, asked] = [[], -1, 0];

  async function open() {
    const ticket = ++asked;
    highlight(-1);
    const offered = await offer(input.value);
    if (ticket === asked) show(offered.slice(0, MOST_OFFERED));
  }

  function close() {
    asked++;
    show([]);
  }

  function show(offered) {
    const option = (name, place) =>
      html("li", { id: `${id}-${place}`, role: "option", onclick: () => take(name) }, name);
    fill(list, (names = offered).map(option));
    list.hidden = !names.length;
    input.ariaExpanded = !list.hidden;
    highlight(-1);
  }

  function highlight(place) {
    const option = list.children[(active = place)];
    for (const other of list.children) other.ariaSelected = other === option;
    input.setAttribute("aria-activedescendant", option?.id ?? "");
    option?.scrollIntoView({ block: "nearest" });
  }

  function take(name) {
    close();
    choose(name);
  }

  function onKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && list.hidden) open();
    else if (step) highlight(Math.max(-1, Math.min(active + step, names.length - 1)));
    else if (event.key === "Enter" && active >= 0) take(names[active]);
    else if (event.key === "Escape" && !list.hidden) close();
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  input.setAttribute("role", "combobox");
  input.setAttribute("aria-controls", id);
  Object.assign(input, { ariaAutoComplete: "list", autocomplete: "off", spellcheck: false });
  input.addEventListener("input", open);
  input.addEventListener("click", open);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", onKey);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  input.after(list);
  close();
  return { open, close };
}
