// Small helps for the theme: signs on what scrolls, figures that enlarge, and search excerpts and
// notebook downloads that work from file:// too. Pages read well enough without any of it.
(() => {
  "use strict";
  const root = document.documentElement.dataset.content_root;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

  // A value that the build left in _static/NAME.js.
  const load = (name) =>
    new Promise((resolve, reject) => {
      const script = make("script", { src: `${root}_static/${name}.js`, onerror: reject });
      script.onload = () => resolve(script.value);
      document.head.append(script);
    });

  // Sphinx takes "--station" to mean every page without that word.
  const address = new URL(location.href);
  const query = (address.searchParams.get("q") ?? "").replace(/(^|\s)-+/g, "$1");
  if (query && query !== address.searchParams.get("q")) {
    address.searchParams.set("q", query);
    location.replace(address);
  }

  // Row names stay in view, as many as fit in three fifths of the box.
  function pinRowNames(box) {
    const names = all("tbody tr:first-child > th", box);
    let left = 0;
    names.forEach((name, column) => {
      const width = name.getBoundingClientRect().width;
      const fits = column === 0 || left + width < 0.6 * box.clientWidth;
      for (const cell of all(`tr > :nth-child(${column + 1})`, box)) {
        cell.classList.toggle("sb-pinned", fits);
        cell.style.left = fits ? `${left}px` : "";
      }
      left += width;
    });
  }

  function signWhatScrolls() {
    for (const box of all("article :is(.pst-scrollable-table-container, div.math)")) {
      const isTable = !box.matches(".math");
      const sign = make("p", { className: "sb-scroll-sign", hidden: true });
      sign.textContent = `Scroll sideways for ${isTable ? "more columns" : "the rest"} →`;
      box.before(sign);
      const update = () => {
        sign.hidden = box.scrollWidth <= box.clientWidth + 1;
        box.tabIndex = sign.hidden ? -1 : 0;
        box.classList.toggle("sb-scrolls", !sign.hidden);
        if (isTable) pinRowNames(box);
      };
      box.setAttribute("role", "group");
      box.setAttribute("aria-label", isTable ? "Table" : "Equation");
      new ResizeObserver(update).observe(box);
      new MutationObserver(update).observe(box, { childList: true });
    }
  }

  function enlargeFigures() {
    for (const link of all("a.sb-enlarge")) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        const small = link.querySelector("img") ?? link.parentNode.previousSibling.firstChild;
        const dialog = make("dialog", { className: "sb-enlarged", ariaLabel: "Enlarged figure" });
        const close = make("button", { textContent: "Close", onclick: () => dialog.close() });
        const frame = make("div", { tabIndex: 0, role: "group", ariaLabel: "Figure" });
        frame.append(make("img", { src: small.src, alt: small.alt }));
        dialog.append(close, frame);
        dialog.addEventListener("close", () => dialog.remove());
        dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
        document.body.append(dialog);
        dialog.showModal();
      });
    }
  }

  function offerNotebooks() {
    for (const link of all('a[href*="_sources/"][href$=".ipynb"]')) {
      const name = link.getAttribute("href").split("_sources/")[1].slice(0, -".ipynb".length);
      link.download = decodeURIComponent(`${name.split("/").pop()}.ipynb`);
      link.removeAttribute("target");
      link.ariaLabel = "Download the notebook (.ipynb)";
      if (location.protocol !== "file:") continue;
      link.addEventListener("click", async (event) => {
        event.preventDefault();
        const file = new Blob([await load(`downloads/${name}`)], { type: "application/x-ipynb+json" });
        make("a", { href: URL.createObjectURL(file), download: link.download }).click();
      });
    }
  }

  function tidyControls() {
    for (const drawer of all("#pst-primary-sidebar-modal, #pst-secondary-sidebar-modal")) {
      drawer.addEventListener("click", ({ target }) => target.closest("a[href]") && drawer.close());
    }
    const names = {
      ".primary-toggle": "Chapters",
      ".secondary-toggle": "On this page",
      ".btn-fullscreen-button": "Full screen",
    };
    for (const [selector, name] of Object.entries(names)) {
      for (const button of all(selector)) button.ariaLabel = name;
    }
  }

  // The passage that has most of the query's words, cut around the first and with them marked.
  function excerpt(passages, patterns) {
    const count = ([, text]) => patterns.filter((pattern) => text.search(pattern) >= 0).length;
    const [section, text] = passages.reduce((a, b) => (count(b) > count(a) ? b : a), passages[0]);
    const any = new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "i");
    const start = text.lastIndexOf(" ", Math.max(text.search(any) - 90, 0)) + 1;
    const shown = (start ? "… " : "") + text.slice(start, start + 240);
    const line = make("p", { className: "context" });
    shown.split(any).forEach((part, n) => line.append(n % 2 ? make("mark", { textContent: part }) : part));
    if (text.length > start + 240) line.append(" …");
    return [section, line];
  }

  async function addExcerpts() {
    const results = document.querySelector("#search-results");
    const words = query.toLowerCase().match(/[\p{L}\p{N}_]+/gu);
    if (!results || !words) return;
    const others = await load("other_words");
    const stemmer = new Stemmer();
    const patterns = words.map((word) => {
      const stem = stemmer.stemWord(word).replace(/i$/, "");
      const forms = [`${stem || word}[a-z]*`, ...(Object.hasOwn(others, word) ? [others[word]] : [])];
      return new RegExp(forms.join("|"), "i");
    });
    const pages = new Map();
    const fill = () =>
      all("li:not([data-excerpt]) > a", results).forEach(async (link) => {
        link.parentNode.dataset.excerpt = "";
        const [page, anchor] = link.getAttribute("href").split(/\.html#?/);
        if (!pages.has(page)) pages.set(page, load(`passages/${page}`));
        const passages = await pages.get(page);
        const inSection = passages.filter(([section]) => section === anchor);
        if (!passages.length) return;
        const [section, line] = excerpt(inSection.length ? inSection : passages, patterns);
        if (!anchor && section) link.hash = section;
        link.parentNode.append(line);
      });
    new MutationObserver(fill).observe(results, { childList: true, subtree: true });
    fill();
  }

  document.addEventListener("DOMContentLoaded", () => {
    signWhatScrolls();
    enlargeFigures();
    offerNotebooks();
    tidyControls();
    addExcerpts();
  });
})();
