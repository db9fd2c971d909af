// Zooms the timeline, marks its axis, and describes the box under the pointer.
"use strict";
(() => {
  const timeline = document.getElementById("timeline");
  if (!timeline) return;
  const [plot, svg, axis] = [".plot", "svg", ".axis"].map((name) => timeline.querySelector(name));
  const loops = timeline.querySelectorAll(".legend li");
  const lanes = timeline.querySelectorAll(".lanes li");
  const total = Number(timeline.dataset.seconds);
  const unit = total / svg.viewBox.baseVal.width;

  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const chosen = add(plot, "div", { className: "chosen", hidden: true });
  const note = add(timeline, "div", { className: "note", hidden: true });
  const help = add(timeline, "p", { className: "help", textContent: "Drag across it to zoom in." });
  const whole = add(help, "button", { textContent: "Show the whole run" });

  // In a unit that suits `size`, with enough digits to tell `step` apart.
  function timeText(seconds, size = seconds, step = seconds / 100) {
    const [scale, name] =
      size >= 1 ? [1, "s"] : size >= 1e-3 ? [1e3, "ms"] : [1e6, "\u00b5s"];
    const digits = Math.ceil(-Math.log10(step * scale) - 1e-9);
    return `${(seconds * scale).toFixed(seconds ? Math.min(Math.max(digits, 0), 9) : 0)} ${name}`;
  }

  let from = 0, to = total, anchor = null;
  function show(start, end) {
    [from, to] = [start, Math.max(end, start + total * 1e-5)];
    svg.setAttribute("viewBox", `${from / unit} 0 ${(to - from) / unit} ${lanes.length}`);
    whole.style.visibility = to - from < total ? "visible" : "hidden";
    const least = ((to - from) * 90) / Math.max(plot.clientWidth, 180);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    axis.replaceChildren();
    for (let i = Math.ceil(from / step); i * step <= to; i++)
      add(axis, "span", { textContent: timeText(i * step, to, step) }).style.left =
        `${(100 * (i * step - from)) / (to - from)}%`;
  }

  function describe(event) {
    const box = event.target;
    note.hidden = box.tagName !== "rect" || anchor !== null;
    if (note.hidden) return;
    const [start, seconds] = [box.x, box.width].map((length) => length.baseVal.value * unit);
    note.textContent =
      `${loops[box.dataset.loop].textContent} on ${lanes[Math.floor(box.y.baseVal.value)].textContent}\n` +
      `${Number(box.dataset.n).toLocaleString("en")} iterations in ${timeText(seconds)}, ` +
      `from ${timeText(start)}`;
    note.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - note.offsetWidth - 24), 0)}px`;
    note.style.top = `${event.clientY + 16}px`;
  }

  const partAt = (event) =>
    Math.min(Math.max((event.clientX - plot.getBoundingClientRect().left) / plot.clientWidth, 0), 1);
  const stretch = (event) => [anchor, partAt(event)].sort((a, b) => a - b);
  const letGo = () => ([anchor, chosen.hidden] = [null, true]);
  plot.onpointerdown = (event) => (anchor = event.button ? null : partAt(event));
  plot.onpointerleave = () => (note.hidden = true);
  plot.onpointermove = describe;
  plot.onpointercancel = letGo;
  addEventListener("pointermove", (event) => {
    if (anchor === null) return;
    const [left, right] = stretch(event);
    Object.assign(chosen.style, { left: `${100 * left}%`, width: `${100 * (right - left)}%` });
    chosen.hidden = false;
  });
  addEventListener("pointerup", (event) => {
    if (anchor === null) return;
    const [left, right] = stretch(event);
    letGo();
    if ((right - left) * plot.clientWidth > 3)
      show(from + left * (to - from), from + right * (to - from));
  });
  whole.onclick = plot.ondblclick = () => show(0, total);
  addEventListener("resize", () => show(from, to));
  show(0, total);
})();
