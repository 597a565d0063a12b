// Treats a double click, a double tap or a repeated key as one press, on every control. Otherwise the second press
// would repeat the action, or hit the control that replaced the first one, such as Stop after Send.
import './double-click.css';
import { modals } from './Dialog.tsx';

/** Most systems allow this long between the clicks of a double click. */
const DOUBLE_CLICK_MS = 500;
const DOUBLE_PRESS_MS = 300;
const CONTROL = 'button, a[href], [role^="menuitem"], [role="option"]';
/** The keys of a toolbar, such as the terminal's arrows, are meant to be pressed in quick succession. */
const REPEATING = '[role="toolbar"]';
const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'];

/** An invisible element that is placed under the pointer after a click, to absorb the second click. */
const shield = Object.assign(document.createElement('div'), { className: 'click-shield', popover: 'manual' });
let lowering: number | undefined;
let pressed: Element | undefined;
let beganOnControl = false;
let lastKey: { key: string; at: number } | undefined;

function controlOf({ target }: Event): Element | undefined {
  const control = target instanceof Element ? target.closest(CONTROL) : null;
  return control && !control.closest(REPEATING) ? control : undefined;
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Everything outside the top dialog is inert and gets no clicks, so the shield must go inside that dialog. */
function placeShield(): void {
  if (lowering === undefined) return;
  (modals.getState().at(-1) ?? document.body).append(shield);
  shield.showPopover?.();
}

function raiseShield({ clientX, clientY }: MouseEvent): void {
  clearTimeout(lowering);
  lowering = window.setTimeout(lowerShield, DOUBLE_CLICK_MS);
  Object.assign(shield.style, { left: `${clientX}px`, top: `${clientY}px` });
  placeShield();
}

function lowerShield(): void {
  clearTimeout(lowering);
  lowering = undefined;
  shield.remove();
}

function onClick(event: MouseEvent): void {
  const control = controlOf(event);
  // `detail` is the system's click count, which also covers users who have set a longer double-click time.
  if ((event.detail > 1 && beganOnControl) || control?.ariaBusy === 'true') return swallow(event);
  if (event.detail) beganOnControl = !!control;
  if (!control) return;
  if (event.detail) raiseShield(event);
  pressed = control;
  setTimeout(() => {
    pressed = undefined;
  });
}

function onKeyDown(event: KeyboardEvent): void {
  const { key, repeat, timeStamp, target } = event;
  const isSecond = lastKey?.key === key && timeStamp - lastKey.at < DOUBLE_PRESS_MS;
  lastKey = { key, at: timeStamp };
  const control = controlOf(event);
  const activates = key === 'Enter' ? !(target instanceof HTMLTextAreaElement) : key === ' ' && !!control;
  if (activates && (repeat || (isSecond && control instanceof HTMLButtonElement))) swallow(event);
}

export function guardAgainstDoubleClicks(): void {
  for (const type of POINTER_EVENTS)
    addEventListener(type, (event) => event.target === shield && swallow(event), { capture: true });
  addEventListener('click', onClick, { capture: true });
  addEventListener('keydown', onKeyDown, { capture: true });
  addEventListener('wheel', lowerShield, { capture: true, passive: true });
  // A phone redirects a tap to the nearest element with a click listener, so the shield needs one.
  shield.onclick = swallow;
  modals.subscribe(placeShield);
}

/** Marks the control that was just clicked as busy. It ignores clicks until the returned function is called. */
export function markPressedBusy(): () => void {
  const control = pressed;
  const mark = (value: string | null) => control && Object.assign(control, { ariaBusy: value, ariaDisabled: value });
  mark('true');
  return () => void mark(null);
}
