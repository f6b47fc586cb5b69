// Of the page and of half of it, on screen and on paper, so that a plot is drawn once for both.
const WIDTH = 940, HALF = 455;
const appendix = document.querySelector(".sc-appendix");

function draw(part) {
  // On screen a wide table scrolls, and on paper it shrinks.
  for (const table of part.querySelectorAll("table")) {
    table.style.setProperty("--squeeze", Math.min(1, (table.closest(".sc-half") ? HALF : WIDTH) / table.scrollWidth));
  }
  const drawn = Array.from(part.querySelectorAll(".sc-plot"), (place) => {
    const { data, layout, config } = JSON.parse(place.dataset.figure);
    return Plotly.newPlot(place, data, { ...layout, width: place.closest(".sc-half") ? HALF : WIDTH }, config);
  });
  return Promise.allSettled(drawn);
}

function showScenario() {
  const chosen = Number(document.querySelector(".sc-toggle :checked")?.value);
  document.querySelectorAll(".sc-scenario").forEach((panel, at) => panel.classList.toggle("sc-other", at !== chosen));
}

// A hidden plot cannot measure its labels, so these wait for the appendix to open, and the toggle for them.
async function drawTheAppendix() {
  await draw(appendix);
  document.addEventListener("change", showScenario);
  showScenario();
  appendix.classList.add("sc-live");
}

draw(document.querySelector(".sc-brief")).then(() => document.body.classList.add("sc-drawn"));
if (appendix.open) drawTheAppendix();
else appendix.addEventListener("toggle", drawTheAppendix, { once: true });
