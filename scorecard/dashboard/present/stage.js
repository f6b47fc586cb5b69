if (!window.scorecardStage) {
  window.scorecardStage = true;

  // A presenter's remote sends PageDown and PageUp. Captured, so that a focused toggle does not take the arrows.
  const BUTTONS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" };
  const turn = (event) => {
    const button = document.querySelector(`.st-key-stage-${BUTTONS[event.key]} button`);
    if (!button || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  };
  window.addEventListener("keydown", turn, true);

  // Only the browser knows how wide its fonts are, so it is what finds the largest type that fits.
  const fit = () => {
    for (const box of document.querySelectorAll(".sc-fit")) {
      for (let size = 128; size >= 30; size -= 4) {
        box.style.setProperty("--fit", size / 100);
        if (box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth) break;
      }
    }
  };
  new MutationObserver(fit).observe(document.body, { childList: true, subtree: true });
  document.fonts.addEventListener("loadingdone", fit);
  fit();
}
