// Finds the recipes of a Makefile or justfile that a command can run. If that is unclear, all recipes count.

/** Matches a rule with a plain name, and its recipe. Rules for files and patterns never match, and always count. */
const RULE = /^@?(?!\w*makefile)([\w-]+)[ \t]*:(?![:=]).*(?:\n(?:[ \t#].*)?$)*/gim;
/** Matches a variable among a rule's prerequisites or in a nested call of make or just, which could name any rule. */
const COMPUTED = /^[^\s:#][^:=\n]*:[^=\n]*\$|(?:MAKE[)}]|\bmake|\bjust) .{0,200}[$%{]/m;

const namesIn = (text: string) => text.match(/[\w-]+/g) ?? [];

/** Returns the lines of `text` that the program may run when it is given `words` as its arguments. */
export function linesRunBy(words: string[], text: string): string {
  const rules = new Map<string, string>();
  for (const [rule, name = ''] of text.matchAll(RULE)) rules.set(name, `${rules.get(name) ?? ''}\n${rule}`);
  const [first = ''] = rules.keys();
  let lines = text.replace(RULE, '').replace(/^\.PHONY.*/gm, '');
  const named = new Set([...(words.some((word) => rules.has(word)) ? words : [first]), ...namesIn(lines)]);
  // The loop also visits the names that it adds.
  for (const name of named) {
    const rule = rules.get(name) ?? '';
    lines += rule;
    for (const inner of namesIn(rule)) named.add(inner);
  }
  const isComputed = COMPUTED.test(lines) || words.some((word) => word.includes('$'));
  return (isComputed ? text : lines).replace(/^[ \t]+[@+-]+/gm, '');
}
