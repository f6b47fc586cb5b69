// What is outside the window, clipped by its box or its plot, lying on another part, or too small to read.
(smallest) => {
  const faults = [], stage = document.querySelector(".st-key-stage"), box = (each) => each.getBoundingClientRect();
  const within = (a, b) => a.left >= b.left - 1 && a.top >= b.top - 1 && a.right <= b.right + 1 && a.bottom <= b.bottom + 1;
  const whole = {left: 0, top: 0, right: innerWidth, bottom: innerHeight}, scale = box(stage).width / stage.offsetWidth;
  const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT), range = document.createRange();
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement;
    range.selectNode(node);
    if (!node.data.trim() || !box(range).width || !parent.checkVisibility()) continue;
    const holder = parent.closest(".main-svg");
    if (!within(box(range), whole) || (holder && !within(box(range), box(holder)))) faults.push(`cut: ${node.data}`);
    const size = parseFloat(getComputedStyle(parent).fontSize) * scale * 720 / innerHeight;
    if (parent.closest(".sc-words") && size < smallest) faults.push(`${size}px: ${node.data}`);
  }
  for (const each of [document.documentElement, document.querySelector("[data-testid=stMain]"), ...stage.querySelectorAll(".sc-fit")])
    if (each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth) faults.push(`scrolls: ${each.className}`);
  const parts = [".sc-kicker", ".sc-words", ".st-key-stage-toggle", ".main-svg", ".sc-footnote", ".st-key-stage-controls"]
    .map((name) => [name, stage.querySelector(name)]).filter(([, each]) => each && box(each).height);
  parts.forEach(([name, each], at) => {
    if (!within(box(each), whole) || (at && box(each).top < box(parts[at - 1][1]).bottom - 1)) faults.push(`overlaps: ${name}`);
  });
  return faults;
}
