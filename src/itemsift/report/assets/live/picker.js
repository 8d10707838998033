// A box for choosing names. It takes an exact name or one of those offered, and never a guess.

import { combobox } from "combobox.js";
import { fill, html } from "dom.js";
import { ask, showProblem } from "live/server.js";

export class Picker {
  #names = [];
  #chosen = html("span", {});
  #problem = html("div", { class: "problem", role: "alert" });
  #adding = Promise.resolve(true);
  #input;
  #offers;
  #options;

  /** The server knows which names the box of this `name` takes. `onChange` follows each edit. */
  constructor(options) {
    const { name, label, hint } = (this.#options = options);
    const id = `${name}-input`;
    this.#input = html("input", { id, placeholder: hint });
    this.element = html(
      "div",
      { id: name, class: "names" },
      html("label", { for: id }, label),
      this.#problem,
      html("div", { class: "picker" }, this.#chosen, this.#input),
    );
    this.#offers = combobox(this.#input, {
      offer: (text) => ask("suggest", { box: name, text }).catch(() => []),
      choose: (chosen) => {
        this.#input.value = "";
        this.#add(chosen);
      },
    });
    this.#input.addEventListener("input", () => showProblem(this.#problem, null));
    this.#input.addEventListener("keydown", (event) => this.#onKey(event));
  }

  get names() {
    return this.#names;
  }

  set names(names) {
    this.#names = names;
    const chip = (name) => {
      const onclick = () => {
        this.#edit(names.filter((other) => other !== name));
        this.#input.focus();
      };
      return html("button", { type: "button", class: "removable", onclick }, name);
    };
    fill(this.#chosen, names.map(chip));
    showProblem(this.#problem, null);
  }

  /** Add any typed name, after those before it. Gives false, and says why, if there is none such. */
  addTyped() {
    const text = this.#input.value;
    this.#input.value = "";
    this.#offers.close();
    const earlier = this.#adding;
    if (text.trim()) this.#adding = earlier.then(() => this.#addExactly(text));
    else this.#adding = earlier.then(() => !this.#input.value);
    return this.#adding;
  }

  async #addExactly(text) {
    try {
      this.#add(await ask("resolve", { box: this.#options.name, text }));
      return true;
    } catch (error) {
      this.#input.value ||= text;
      showProblem(this.#problem, error);
      this.#input.focus();
      this.#offers.open();
      return false;
    }
  }

  #onKey(event) {
    if (event.isComposing || !this.#input.value) return;
    if (event.key === "Enter") this.addTyped();
    else if (event.key === "Escape") this.#input.value = "";
    else return;
    showProblem(this.#problem, null);
    event.preventDefault();
    event.stopPropagation();
  }

  #add(name) {
    this.#edit(this.#options.single ? [name] : [...new Set([...this.#names, name])]);
  }

  #edit(names) {
    this.names = names;
    this.#options.onChange?.(names);
  }
}
