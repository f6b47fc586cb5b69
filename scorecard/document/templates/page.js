const WIDTH = 940; // of the page, on screen and on paper, so that a plot is drawn once for both

const drawn = Array.from(document.querySelectorAll(".sc-plot"), (place) => {
  const { data, layout, config } = JSON.parse(place.dataset.figure);
  return Plotly.newPlot(place, data, { ...layout, width: WIDTH }, config);
});

// On screen a wide table scrolls, and on paper it shrinks.
for (const table of document.querySelectorAll("table")) {
  table.style.setProperty("--squeeze", Math.min(1, WIDTH / table.scrollWidth));
}

function showScenario() {
  const chosen = Number(document.querySelector(".sc-toggle :checked")?.value);
  document.querySelectorAll(".sc-scenario").forEach((panel, at) => panel.classList.toggle("sc-other", at !== chosen));
}

// Only then, because a hidden plot cannot measure its labels.
Promise.allSettled(drawn).then(() => {
  document.addEventListener("change", showScenario);
  showScenario();
  document.body.classList.add("sc-live");
});
