/** `button` opens `panel`, and a click anywhere else closes it. */
export function popover(button, panel) {
  button.addEventListener("click", () => {
    panel.hidden = false;
  });
  document.addEventListener("click", (event) => {
    const isInside = [button, panel].some((part) => event.composedPath().includes(part));
    if (!isInside) panel.hidden = true;
  });
}
