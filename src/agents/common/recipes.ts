// Which recipes of a Makefile or justfile a command reaches. Where that cannot be told, all of them count.

/** A rule for one plain name, with its indented recipe. Rules for files and patterns do not match, so they always count. */
const RULE = /^@?(?!\w*makefile)([\w-]+)[ \t]*:(?![:=]).*(?:\n(?:[ \t#].*)?$)*/gim;
/** A variable among a rule's prerequisites, or in a call of the same program. */
const COMPUTED = /^[^\s:#][^:=\n]*:[^=\n]*\$|(?:MAKE[)}]|\bmake|\bjust) .{0,200}[$%{]/m;

const namesIn = (text: string) => text.match(/[\w-]+/g) ?? [];

/** The lines that the program may run when it is given these arguments. */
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
