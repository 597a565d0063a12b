import 'katex/dist/katex.min.css';
import katex from 'katex';

/** Renders a formula. With `trust` off, KaTeX ignores any link, image or style that the formula asks for. */
export function draw(formula: string, box: HTMLElement, displayMode: boolean): void {
  katex.render(formula, box, { displayMode, trust: false, strict: 'ignore', maxSize: 20, maxExpand: 500 });
}
