// A file dropped or pasted anywhere on the page goes through the upload button's own input.
(() => {
  const input = () => document.querySelector("#inputs input[type=file]");
  const hover = (on) => document.body.classList.toggle("dropping", on);
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

  function open(event, files) {
    if (!files.length) return;
    event.preventDefault();
    const first = new DataTransfer();
    first.items.add(files[0]);
    input().files = first.files;
    input().dispatchEvent(new Event("change", { bubbles: true }));
  }

  document.addEventListener("paste", (event) => open(event, event.clipboardData.files));
  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    hover(true);
  });
  document.addEventListener("dragleave", () => hover(false));
  document.addEventListener("drop", (event) => {
    hover(false);
    open(event, event.dataTransfer.files);
  });
  document.addEventListener("click", (event) => {
    if (event.target.closest(".screen.empty")) input().click();
  });
})();
