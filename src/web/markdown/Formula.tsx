import { useLayoutEffect, useRef } from 'react';
import { useModule } from '../ui/hooks.ts';

const loadKatex = () => import('./katex.ts');

/** Shows a formula. Its source text is shown until KaTeX has loaded, and stays if KaTeX cannot parse it. */
export function Formula({ text, source, isDisplay }: { text: string; source: string; isDisplay: boolean }) {
  const box = useRef<HTMLSpanElement>(null);
  const { value: katex } = useModule(loadKatex);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    element.textContent = source;
    try {
      katex?.draw(text, element, isDisplay);
    } catch {
      element.textContent = source;
    }
  }, [katex, text, source, isDisplay]);
  // A wide formula scrolls, so it must be reachable by keyboard.
  return <span ref={box} className={isDisplay ? 'formula display' : 'formula'} tabIndex={isDisplay ? 0 : undefined} />;
}
