// Lists what is wrong with the page as it is drawn: things cut off, broken words and weak contrast.
(() => {
  const faults = new Set();
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const nameOf = (element) => [element.localName, ...element.classList].join(".");

  function flatten(colours) {
    for (const colour of colours) {
      brush.fillStyle = colour;
      brush.fillRect(0, 0, 1, 1);
    }
    return [...brush.getImageData(0, 0, 1, 1).data].slice(0, 3);
  }

  // WCAG 2's relative luminance.
  function luminance(rgb) {
    const [r, g, b] = rgb.map((byte) => byte / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  }

  function checkContrast(what, colour, behind, least) {
    const [low, high] = [[...behind, colour], behind].map(flatten).map(luminance).sort((a, b) => a - b);
    const ratio = (high + 0.05) / (low + 0.05);
    if (ratio < least) faults.add(`${what} has a contrast of ${ratio.toFixed(2)}`);
  }

  function backgroundsOf(element) {
    return element ? [...backgroundsOf(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  }

  /** A square of the map is filled from the bottom by a gradient. */
  function fillBehind(element, box) {
    const square = element.getBoundingClientRect();
    const height = (100 * (square.bottom - (box.top + box.bottom) / 2)) / square.height;
    const gradient = getComputedStyle(element).backgroundImage.split("to top")[1] ?? "";
    const stop = [...gradient.matchAll(/(rgba?\([^)]*\)) ([\d.]+)%/g)].find(([, , upTo]) => Number(upTo) >= height);
    return stop ? [stop[1]] : [];
  }

  function checkText(text) {
    const element = text.parentElement;
    const range = new Range();
    range.selectNode(text);
    if (!text.data.trim() || !element.checkVisibility() || range.getClientRects().length === 0) return;
    const behind = [...backgroundsOf(element), ...fillBehind(element, range.getBoundingClientRect())];
    checkContrast(`the text of ${nameOf(element)}`, getComputedStyle(element).color, behind, 4.5);
    for (const { 0: word, index } of range.getClientRects().length > 1 ? text.data.matchAll(/[A-Za-z]{2,}/g) : []) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) faults.add(`"${word}" is broken`);
    }
  }

  function isInSight(element) {
    const { left, top, width, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  }

  const texts = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) checkText(texts.currentNode);
  for (const field of scope.querySelectorAll("input, select")) {
    const style = getComputedStyle(field);
    checkContrast(`the edge of ${nameOf(field)}`, style.borderColor, backgroundsOf(field.parentElement), 3);
    checkContrast(`the text of ${nameOf(field)}`, style.color, backgroundsOf(field), 4.5);
  }
  for (const box of document.querySelectorAll("html, nav, .card, .figures, aside, dialog[open]")) {
    if (box.scrollWidth > box.clientWidth + 1) faults.add(`${nameOf(box)} is cut off at its side`);
  }
  if (scope.querySelector(".detail")) {
    for (const part of scope.querySelectorAll(".detail h2, .detail .close, [data-stop][aria-current]")) {
      if (!isInSight(part)) faults.add(`${nameOf(part)} is out of sight`);
    }
  }
  for (const part of scope.querySelectorAll("#notice p")) {
    if (!isInSight(part)) faults.add("the notice is out of sight");
  }
  return [...faults];
})();
