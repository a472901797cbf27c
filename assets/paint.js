// Painting on the Pipeline tab's scan. The server gets the dabs, as shares of the scan's sides.
(() => {
  const easel = () => document.querySelector(".easel");
  const send = () => easel()?.dispatchEvent(new Event("painted", { bubbles: true }));
  const { btc } = window;
  let painting = false;

  Object.assign(btc, {
    dabs: [],
    wipe() {
      btc.dabs = [];
      send();
    },
    paintPeak() {
      const peak = JSON.parse(easel().dataset.peak);
      if (!peak) return;
      const reach = Number(easel().dataset.brush) / 2;
      for (const across of [-reach, reach]) {
        for (const down of [-reach, reach]) btc.dabs.push([peak[0] + across, peak[1] + down]);
      }
      send();
    },
  });

  function dab(event) {
    const box = easel().getBoundingClientRect();
    const { naturalWidth: width, naturalHeight: height } = easel().querySelector(".scan");
    const scale = Math.min(box.width / width, box.height / height);
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    btc.dabs.push([0.5 + (x - box.width / 2) / (scale * width), 0.5 + (y - box.height / 2) / (scale * height)]);
    const mark = easel().appendChild(document.createElement("i"));
    const size = 2 * easel().dataset.brush * scale * Math.max(width, height);
    mark.style.cssText = `left: ${x}px; top: ${y}px; width: ${size}px; height: ${size}px`;
  }

  document.addEventListener("pointerdown", (event) => {
    painting = Boolean(event.target.closest(".easel"));
    if (painting) dab(event);
  });
  document.addEventListener("pointermove", (event) => painting && dab(event));
  document.addEventListener("pointerup", () => {
    if (!painting) return;
    painting = false;
    for (const mark of easel().querySelectorAll("i")) mark.remove();
    send();
  });
})();
