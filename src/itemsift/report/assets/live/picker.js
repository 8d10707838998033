// A box for choosing several names, with suggestions from the server.

import { fill, html } from "dom.js";
import { ask } from "live/server.js";

export class Picker {
  #names = [];
  #chosen = html("span", {});

  /** `kind` tells the server what to suggest. `onChange` gets the names after each edit. */
  constructor(place, { label, placeholder, kind, onChange = () => {} }) {
    const [id, list] = [`${place.id}-input`, `${place.id}-suggestions`];
    this.onChange = onChange;
    this.suggest = () => ask("suggest", { kind, text: this.input.value }).catch(() => []);
    this.input = html("input", { id, list, placeholder, autocomplete: "off" });
    this.suggestions = html("datalist", { id: list });
    this.input.addEventListener("focus", () => this.#offer());
    this.input.addEventListener("input", (event) => {
      const fromList = [undefined, "insertReplacementText"].includes(event.inputType);
      if (fromList) this.addTyped();
      else this.#offer();
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !this.input.value) return;
      event.preventDefault();
      this.addTyped();
    });
    const box = html("div", { class: "picker" }, this.#chosen, this.input, this.suggestions);
    fill(place, html("label", { for: id }, label), box);
  }

  get names() {
    return this.#names;
  }

  set names(names) {
    this.#names = names;
    const chip = (name) => {
      const onclick = () => {
        this.#edit(names.filter((other) => other !== name));
        this.input.focus();
      };
      return html("button", { type: "button", class: "removable", onclick }, name);
    };
    fill(this.#chosen, names.map(chip));
  }

  /** Add the best match for what was typed or, if there is none, the text itself. */
  async addTyped() {
    const text = this.input.value;
    if (!text) return;
    const suggested = this.suggest();
    this.input.value = "";
    const [name = text] = await suggested;
    this.#edit([...new Set([...this.#names, name])]);
  }

  #edit(names) {
    this.names = names;
    this.onChange(names);
  }

  async #offer() {
    const names = await this.suggest();
    fill(
      this.suggestions,
      names.map((value) => html("option", { value })),
    );
  }
}
