// A button often removes itself, or its row or dialog, and so leaves another under the pointer.

/**
 * Makes a double-click on a button one click, wherever the second lands. A button that is meant to
 * be pressed many times over is marked `data-repeats`.
 */
export function ignoreRepeatedClicks(): void {
  let pressed: Element | null = null;

  function filter(event: MouseEvent) {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail <= 1) {
      pressed = button;
    } else if (pressed && !(button === pressed && button.hasAttribute("data-repeats"))) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  // The press would move the focus, select a word, or open a list.
  for (const type of ["mousedown", "click"] as const) addEventListener(type, filter, { capture: true });
}
