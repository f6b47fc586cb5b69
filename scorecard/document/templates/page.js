// Of the page and of half of it, on screen and on paper, so that a plot is drawn once for both.
const WIDTH = 940, HALF = 455;
const SHEET = 1270; // the height that both A4 and Letter have room for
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

// Long names take more lines than words foretell, so the brief shrinks a little where that keeps it to one sheet.
function fitTheSheet() {
  const { style } = document.body;
  style.width = `${WIDTH + 32}px`;
  const height = appendix.getBoundingClientRect().top - document.querySelector("header").getBoundingClientRect().top;
  style.width = "";
  style.setProperty("--fit", Math.max(0.75, Math.min(1, SHEET / height)));
  document.body.classList.add("sc-drawn");
}

draw(document.querySelector(".sc-brief")).then(fitTheSheet);
if (appendix.open) drawTheAppendix();
else appendix.addEventListener("toggle", drawTheAppendix, { once: true });
