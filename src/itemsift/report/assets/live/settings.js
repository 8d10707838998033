// The form of settings, built from the server's list of them.

import { $, fill, html } from "dom.js";
import { Picker } from "live/picker.js";

// Each makes an element, and functions to read and write its value.
const CONTROLS = {
  number({ name, label, hint }) {
    const input = html("input", { name, type: "number", min: 1, placeholder: hint });
    return {
      element: html("label", {}, label, input),
      write: (value) => (input.value = value ?? ""),
      read() {
        if (input.validity.badInput) throw new Error(`“${label}” needs a number.`);
        return input.value === "" ? null : Number(input.value);
      },
    };
  },
  choice({ name, label, choices }) {
    const option = ([value, text]) => html("option", { value: value ?? "" }, text);
    const select = html("select", { name }, choices.map(option));
    return {
      element: html("label", {}, label, select),
      write: (value) => (select.value = value ?? ""),
      read: () => choices[select.selectedIndex][0],
    };
  },
  switch({ name, label, hint }) {
    const input = html("input", { name, type: "checkbox" });
    return {
      element: html("label", {}, input, `${label} ${hint}`),
      write: (value) => (input.checked = value),
      read: () => input.checked,
    };
  },
  names(setting) {
    const picker = new Picker(setting);
    return {
      element: picker.element,
      write: (names) => (picker.names = names),
      async read() {
        if (await picker.addTyped()) return picker.names;
        throw new Error(`No search was made. First correct or clear “${setting.label}”.`);
      },
    };
  },
  name: (setting) => CONTROLS.names({ ...setting, single: true }),
};

let fields = [];

export function buildForm(settings) {
  fields = settings.map((setting) => ({ ...setting, ...CONTROLS[setting.control](setting) }));
  fill(
    $("#fields"),
    fields.map(({ element }) => element),
  );
}

export const writeForm = (values) => fields.forEach(({ name, write }) => write(values[name]));

export async function readForm() {
  const values = {};
  for (const { name, read } of fields) values[name] = await read();
  return values;
}
