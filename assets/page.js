// What the page does without the server. The tabs' events call the functions of `btc`.
(() => {
  const $ = (selector) => document.querySelector(selector);
  const on = (type, selector, act, options) =>
    document.addEventListener(type, (event) => {
      const target = event.target.closest?.(selector);
      if (target) act(event, target);
    }, options);

  const btc = (window.btc = {
    display: (name, value) => void document.body.style.setProperty(`--${name}`, value),
    slice: () => Number($(".curve input")?.value ?? 0),
    wait() {
      document.body.classList.add("busy");
      btc.dabs = [];
    },
    ready() {
      document.body.classList.remove("busy");
      $(".tools")?.reset();
      // A slider that has been moved does not follow the value that the server draws.
      requestAnimationFrame(() => {
        const slider = $(".curve input");
        if (slider) slider.value = slider.defaultValue;
      });
    },
    reveal: (selector) =>
      void setTimeout(() => $(selector).scrollIntoView({ behavior: "smooth", block: "nearest" }), 100),
    save: ([download, href]) => Object.assign(document.createElement("a"), { download, href }).click(),
  });

  // Files dropped or pasted anywhere go through the upload button's own input.
  const input = () => $("#inputs input[type=file]");
  const hover = (over) => document.body.classList.toggle("dropping", over);

  async function filesIn(entry) {
    if (entry.isFile) return [await new Promise((done, fail) => entry.file(done, fail))];
    const reader = entry.createReader();
    const files = [];
    for (let part; (part = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
      files.push(...(await Promise.all(part.map(filesIn))).flat());
    }
    return files;
  }

  async function open(event, data) {
    const items = [...data.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    const all = new DataTransfer();
    for (const file of (await Promise.all(found)).flat()) all.items.add(file);
    $("#tabs [role=tab]").click();
    input().files = all.files;
    input().dispatchEvent(new Event("change", { bubbles: true }));
  }

  document.addEventListener("paste", (event) => open(event, event.clipboardData));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    hover(true);
  });
  document.addEventListener("dragleave", () => hover(false));
  document.addEventListener("drop", (event) => {
    hover(false);
    open(event, event.dataTransfer);
  });
  // A large upload takes a while, and the last answer must not pass for its own.
  on("change", "#inputs [type=file]", (_, chosen) => chosen.files.length && btc.wait(), true);
  on("click", ".screen.empty", () => input().click());

  // The viewer. The pan is a share of the picture, and stops at its edges.
  const pan = { x: 0, y: 0 };
  function move(across, down) {
    const zoom = Number($(".tools").zoom.value);
    const reach = (1 - 1 / zoom) / 2;
    for (const [axis, step] of [["x", across], ["y", down]]) {
      pan[axis] = Math.max(-reach, Math.min(reach, pan[axis] + step / zoom));
      btc.display(`pan-${axis}`, `${100 * pan[axis]}%`);
    }
    document.body.classList.toggle("zoomed", zoom > 1);
  }
  function applyTools() {
    for (const tool of $(".tools").querySelectorAll("input")) btc.display(tool.name, tool.value);
    move(0, 0);
  }
  on("input", ".tools", applyTools);
  on("reset", ".tools", () => setTimeout(applyTools));
  on("pointermove", "#viewer .stage", (event, stage) => {
    if (event.buttons) move(event.movementX / stage.clientWidth, event.movementY / stage.clientHeight);
  });
  on("wheel", "#viewer .stage", (event) => {
    const slider = $(event.ctrlKey ? ".tools [name=zoom]" : ".curve input");
    if (!slider) return;
    event.preventDefault();
    slider.stepUp(Math.sign(event.deltaY) * (event.ctrlKey ? -2 : 1));
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }, { passive: false });

  // The table.
  const words = new Intl.Collator(undefined, { numeric: true });
  on("click", "#batch thead th", (_, head) => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentElement.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = $("#batch tbody");
    const order = (a, b) =>
      "value" in a.dataset ? a.dataset.value - b.dataset.value : words.compare(a.textContent, b.textContent);
    const column = head.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])));
  });
  on("click", "#batch tbody tr", (_, row) => {
    for (const other of row.parentElement.rows) other.ariaCurrent = String(other === row);
  });
})();
