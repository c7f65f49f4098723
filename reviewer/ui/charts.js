// Plotly clicks the point that was last hovered, and hovers on a timer. A timer that fires during the press
// clears the point, and the click is lost. Leaving the plot drops the timer, and coming back hovers at once.
if (!window.reviewerClicks) {
  window.reviewerClicks = event => {
    if (!event.target.matches?.(".nsewdrag")) return
    for (const type of ["mouseout", "mousemove"]) event.target.dispatchEvent(new MouseEvent(type, event))
  }
  addEventListener("mousedown", window.reviewerClicks, true)
}
