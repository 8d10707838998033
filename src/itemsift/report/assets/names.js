// Which item names a typed text stands for. A whole name is never taken as part of another.

export const folded = (text) =>
  text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();

const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

export class Names {
  #known;

  /** `others` are the data's names that are in no row, but could pass for part of one that is. */
  constructor(listed, others) {
    const described = (isListed) => (name) => {
      const text = folded(name);
      const value = text.slice(text.indexOf("=") + 1).trim();
      return { name, text, value, words: wordsOf(text), isListed };
    };
    this.#known = [...listed.map(described(true)), ...others.map(described(false))];
  }

  /** Sets of names. A row answers the query if it holds one name from each. */
  wanted(query) {
    return this.terms(query)
      .filter(folded)
      .flatMap((term) => {
        const names = this.#meant(term);
        return names.length ? [names] : term.trim().split(/\s+/).map(this.#meant, this);
      })
      .map((names) => new Set(names.map(({ name }) => name)));
  }

  /** Commas separate items, unless they are part of a name. */
  terms(query) {
    const [pieces, terms] = [query.split(","), []];
    while (pieces.length) {
      let n = pieces.length;
      while (n > 1 && !this.#exactly(pieces.slice(0, n).join(",")).length) n--;
      terms.push(pieces.splice(0, n).join(","));
    }
    return terms;
  }

  /** The listed names that the text may be the start of, the exact ones first. */
  offered(text) {
    const names = new Set([...this.#exactly(text), ...this.#partly(text)]);
    return [...names].filter(({ isListed }) => isListed).map(({ name }) => name);
  }

  #meant(term) {
    const exact = this.#exactly(term);
    return exact.length ? exact : this.#partly(term);
  }

  /** By the name as typed, else in any case, else by the value of a `column=value`. */
  #exactly(term) {
    const text = folded(term);
    const ways = { name: term.trim(), text, value: text };
    for (const [key, wanted] of Object.entries(ways)) {
      const found = this.#known.filter((one) => one[key] === wanted);
      if (found.length) return found;
    }
    return [];
  }

  /** Each typed word starts a word of the name. */
  #partly(term) {
    const text = folded(term);
    const typed = wordsOf(text);
    if (!typed.length || UNSPACED.test(text)) {
      return this.#known.filter((one) => one.text.includes(text));
    }
    const starts = (words) => (start) => words.some((word) => word.startsWith(start));
    return this.#known.filter(({ words }) => typed.every(starts(words)));
  }
}
