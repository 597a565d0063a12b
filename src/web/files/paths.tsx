// Turns the paths in a text into links. The code that does it loads when a text first seems to have one.
import { createElement, type ReactNode } from 'react';
import { useModule } from '../ui/hooks.ts';

const MAY_HAVE_PATH = /\S\.[a-z]|\w[/\\]\w|^\.\w|^\w+file\b/i;
const load = () => import('./links.tsx');

export function withPaths(text: string, isCode?: boolean): ReactNode {
  return MAY_HAVE_PATH.test(text) ? <Paths {...{ text, isCode }} /> : text;
}

function Paths(props: { text: string; isCode?: boolean }) {
  const links = useModule(load).value;
  return links ? createElement(links.Paths, props) : props.text;
}

/** A Markdown link whose target is not a web address. */
export function PathLink(props: { href: string; children: ReactNode }) {
  const links = useModule(load).value;
  return links ? createElement(links.PathLink, props) : <span title={props.href}>{props.children}</span>;
}

/** Lists the files that a tool's input names. */
export function NamedFiles(props: { text: string }) {
  const links = useModule(load).value;
  return links && createElement(links.NamedFiles, props);
}
