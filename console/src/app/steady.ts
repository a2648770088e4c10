// No control acts in the moment after it took another's place, since the press was meant for the
// other: the second half of a double tap, or a tap on a list that has just moved. This watches the
// whole page, so no component has to opt in.

/** Longer than the gap within a double click or tap. */
export const SETTLE_MS = 500;
/** A place stays another control's across a wait for the gate's answer. */
const VACANT_MS = 2000;

const CONTROLS = "button, a[href], input[type=checkbox], input[type=radio]";

interface Place {
  box: DOMRect;
  /** What it says or leads to. React reuses an element for another control. */
  meaning: string;
}

let places = new Map<Element, Place>();
let vacated: { box: DOMRect; at: number }[] = [];
let keyedAt = Number.NEGATIVE_INFINITY;
/** The press under way began on a control that had not settled. */
let pressedEarly = false;
/** Each with the timer that settles it. */
const unsettled = new Map<Element, number>();

/** Where the controls that can be reached are on the screen. A dialog covers all others. */
function survey(): Map<Element, Place> {
  const top = [...document.querySelectorAll(".overlay")].at(-1) ?? document;
  const found = new Map<Element, Place>();
  for (const control of top.querySelectorAll(CONTROLS)) {
    const face = control.closest("label") ?? control;
    const box = face.getBoundingClientRect();
    const meaning = control.getAttribute("href") ?? face.textContent;
    if (box.width > 0) found.set(control, { box, meaning });
  }
  return found;
}

const overlap = (a: DOMRect, b: DOMRect) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

const isSame = (a: Place | undefined, b: Place | undefined) =>
  a?.meaning === b?.meaning && a?.box.x === b?.box.x && a?.box.y === b?.box.y;

/** Call it after scrolling the page from code, which moves controls and changes no element. */
export function noteMoves(): void {
  const [before, now] = [places, performance.now()];
  places = survey();
  const left = [...before].filter(
    ([control, place]) =>
      !isSame(place, places.get(control)) && place.box.bottom > 0 && place.box.top < innerHeight,
  );
  vacated = vacated.filter(({ at }) => now - at < VACANT_MS);
  for (const [control, place] of places) {
    const was = before.get(control);
    if (isSame(was, place)) continue;
    const isNew = was?.meaning !== place.meaning;
    const tookPlace =
      left.some(([other, { box }]) => (isNew || other !== control) && overlap(box, place.box)) ||
      (isNew && vacated.some(({ box }) => overlap(box, place.box)));
    // For the keyboard, the place is wherever the focus goes next.
    if (tookPlace || (isNew && now - keyedAt < VACANT_MS)) unsettle(control);
  }
  vacated.push(...left.map(([, { box }]) => ({ box, at: now })));
  announce();
}

function unsettle(control: Element): void {
  clearTimeout(unsettled.get(control));
  const settle = () => {
    unsettled.delete(control);
    if (!control.hasAttribute("data-busy")) control.removeAttribute("aria-disabled");
  };
  unsettled.set(control, window.setTimeout(settle, SETTLE_MS));
}

/** Tells assistive technology, also where a button's own state has just cleared the attribute. */
function announce(): void {
  for (const control of unsettled.keys()) {
    if (!control.hasAttribute("aria-disabled")) control.setAttribute("aria-disabled", "true");
  }
}

function controlOf({ target }: Event): Element | null {
  if (!(target instanceof Element)) return null;
  return target.closest(CONTROLS) ?? target.closest("label")?.querySelector(CONTROLS) ?? null;
}

function isEarly(event: Event): boolean {
  const control = controlOf(event);
  return control !== null && unsettled.has(control);
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onPointerDown(event: PointerEvent): void {
  pressedEarly = isEarly(event);
  if (pressedEarly) swallow(event);
}

/** Every way to work a control ends in a click, and so does Enter in a form's field. */
function onClick(event: MouseEvent): void {
  // A shortcut ticks the row that has the focus, wherever that has moved to.
  if (!event.isTrusted && event.target instanceof HTMLInputElement) return;
  const byPointer = event.detail > 0;
  if (isEarly(event) || (byPointer && pressedEarly)) swallow(event);
}

function onKeyDown(event: KeyboardEvent): void {
  const isControl = controlOf(event) !== null;
  const submits = event.key === "Enter" && event.target instanceof HTMLInputElement;
  if (!submits && !(isControl && (event.key === "Enter" || event.key === " "))) return;
  // A key that is held down would otherwise work each control that comes under it.
  if (event.repeat || isEarly(event)) swallow(event);
  else keyedAt = performance.now();
}

export function steadyControls(): void {
  const watched = { subtree: true, childList: true, characterData: true };
  new MutationObserver(noteMoves).observe(document.body, watched);
  new MutationObserver(announce).observe(document.body, {
    subtree: true,
    attributeFilter: ["aria-disabled"],
  });
  // The person moved the page themselves, and sees where things are.
  const follow = () => {
    places = survey();
  };
  addEventListener("scroll", follow, { capture: true, passive: true });
  addEventListener("resize", follow);
  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
}
