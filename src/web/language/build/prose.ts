// Finds text for the user that is written outside `t` and `tx`. It goes by the place and the look of a string.
import { isMessageCall, lineAt, type Node, stringOf, walk } from './syntax.ts';

/** A comment with these words exempts its own line and the statement, property or element that starts on the next. */
const EXEMPTION = 'not translated:';

/** Attributes and properties whose value is shown, however short it is. */
const SHOWN = /^(alt|aria-(label|description|valuetext)|detail|heading|hint|label|placeholder|title|what)$/;
/** Attributes and properties whose value is for the browser. */
const TECHNICAL =
  /^(authorization|className|containIntrinsic\w+|d|fontFamily|keys?|rel|rootMargin|sandbox|style|aria-keyshortcuts)$/;
/** Calls whose arguments are for the browser or for developers. */
const TECHNICAL_CALLS = /^(closest|endsWith|includes|matchMedia|querySelector(All)?|RegExp|startsWith|useMedia\w*)$/;
const SKIPPED = /^(Import(Declaration|Expression)|ExportAllDeclaration|TS(LiteralType|TypeAliasDeclaration))$/;
/** The nodes through which a string is still the value of what is around them. */
const PASSING = /^(ConditionalExpression|LogicalExpression|TemplateLiteral|TSAsExpression|JSXExpressionContainer)$/;

const NAMES =
  /\b(Afterturn|Claude|Codex|OpenCode|GitHub|GitLab|Tailscale|JetBrains Gateway|Mod|Ctrl|Shift|Alt|Enter|Escape|Esc|Tab)\b/g;
const SELECTOR = /\[[a-z-]+(\^?=".*")?\]/;
/** An address or a path, as in a field's example. */
const ADDRESS = /^\S*\w[/@:]\w\S*$/;
const hasWord = (text: string) =>
  !ADDRESS.test(text) && /\p{L}{2}/u.test(text.replace(NAMES, '').replace(/&\w+;/g, ''));
/** A capitalized word at the start, or a plain word beside a space. */
const looksLikeProse = (text: string) =>
  !SELECTOR.test(text) &&
  /^[A-Z][a-z]+(?![\w/-])|(^|\s)[a-z]{2,}[.,:?…]?\s|\s[a-z]{2,}[.,:?…]?$/.test(text.replace(NAMES, '0'));

function isProse(node: Node, text: string, ancestors: Node[]): boolean {
  const owner = ancestors.find(({ type }) => !PASSING.test(type)) as Node;
  if (isMessageCall(owner) || owner.key === node || owner.test === node || owner.property === node) return false;
  if (/^([!=]==|in)$/.test(owner.operator ?? '') || owner.type === 'ExportNamedDeclaration') return false;
  if (TECHNICAL_CALLS.test(owner.callee?.property?.name ?? owner.callee?.name ?? '')) return false;
  if (/^JSX(Element|Fragment)$/.test(owner.type))
    return !/^(code|kbd|pre)$/.test(owner.openingElement?.name.name ?? '') && hasWord(text);
  const name = owner.name?.name ?? owner.key?.name ?? owner.key?.value ?? owner.id?.name ?? '';
  if (name === 'context' || TECHNICAL.test(name)) return false;
  return SHOWN.test(name) ? hasWord(text) : looksLikeProse(text);
}

export function proseIn(file: string, code: string): { node: Node; ancestors: Node[]; text: string }[] {
  const lines = code.split('\n');
  const exempt = new Set(
    lines.flatMap((line, index) => (line.includes(EXEMPTION) ? index + (/^\s*(\/\/|\{\/\*)/.test(line) ? 2 : 1) : [])),
  );
  const found: ReturnType<typeof proseIn> = [];
  walk(file, code, (node, ancestors) => {
    if (SKIPPED.test(node.type)) return false;
    if (exempt.size && ancestors.length && exempt.has(lineAt(code, node.start))) return false;
    const text = stringOf(node);
    if (text && isProse(node, text, ancestors)) found.push({ node, ancestors, text: text.trim().replace(/\s+/g, ' ') });
    return true;
  });
  return found;
}
