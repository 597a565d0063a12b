// Reads from a shell command which files it writes, where no person can have edited them unnoticed while it ran.
// It errs towards finding none: the user is then asked, and nothing is published.

/** These end at once. Any other program, such as a test run, leaves a person time to edit. */
const INSTANT =
  /^(cd|pwd|echo|printf|cat|head|tail|ls|wc|grep|rg|sort|diff|test|true|mkdir|sed|git (add|commit|status|diff))$/;
/** These end at once too, and write the files that they name. */
const EDITS = /^(tee|mv|rm|touch|chmod|patch|apply_patch|git (mv|rm|apply|checkout|restore))$/;
const COPIES = /^(cp|ln)$/;
const INTERPRETER = /^(python[\d.]*|node|ruby|perl)$/;
const REWRITE_FLAG = /^(--write|--fix|--in-place.*|fmt|format)$/;
const HERE_DOCUMENT = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n([\s\S]*?)\n\s*\2(?=\n|$)/g;
const TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|<>()'"\\])+|>&\d|&>>?|>>?|&&|\|\|?|[;&<()\n]/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

interface Step {
  words: string[];
  /** The text of its here-document. */
  input: string[];
  appends: string[];
  overwrites: string[];
  /** It has a substitution, or goes on in the background. */
  isOpenEnded?: boolean;
}

/** Returns the words that name those files. A patch or a script is returned whole. */
export function writtenBy(command: string): string[] {
  const steps = stepsOf(command);
  const [shell = '', flag = '', script] = steps[0]?.words ?? [];
  if (steps.length === 1 && /(^|\/)(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag) && script) return writtenBy(script);
  const slow = steps.filter((step) => step.isOpenEnded || !isInstant(step));
  const last = slow.at(-1);
  if (!last || (slow.length === 1 && !last.isOpenEnded && rewrites(last)))
    return steps.flatMap((step) => [...step.appends, ...step.overwrites, ...argumentsWritten(step)]);
  // Whatever a person wrote meanwhile is gone from a file that is overwritten afterwards.
  if (slow.some(({ isOpenEnded }) => isOpenEnded)) return [];
  return steps.slice(steps.indexOf(last) + 1).flatMap(({ overwrites }) => overwrites);
}

function programOf({ words: [first = '', second] }: Step): string {
  const name = first.slice(first.lastIndexOf('/') + 1);
  return name === 'git' ? `git ${second}` : name;
}

const isInstant = (step: Step) => !step.words.length || [INSTANT, EDITS, COPIES].some((is) => is.test(programOf(step)));

/** Whether it is an editor in place, a formatter, or a script that is given in the command itself. */
function rewrites(step: Step): boolean {
  const has = (flag: RegExp) => step.words.some((word) => flag.test(word));
  const program = programOf(step);
  if (INTERPRETER.test(program)) return step.input.length > 0 || has(/^-\w*[cei]$/);
  return has(REWRITE_FLAG) || (program === 'sed' && has(/^-[a-zA-Z]*i/)) || (program === 'gofmt' && has(/^-w$/));
}

function argumentsWritten(step: Step): string[] {
  if (COPIES.test(programOf(step))) return step.words.slice(-1);
  if (programOf(step) === 'tee') return step.words.slice(1);
  return EDITS.test(programOf(step)) || rewrites(step) ? [...step.words.slice(1), ...step.input] : [];
}

function stepsOf(command: string): Step[] {
  const inputs: string[] = [];
  const flat = command.replace(
    HERE_DOCUMENT,
    (_all, _quote, _end, rest, body) => ` \0${inputs.push(body) - 1} ${rest}`,
  );
  const steps: Step[] = [];
  let step: Step | undefined;
  let previous = '';
  for (const token of flat.replaceAll('\\\n', ' ').match(TOKEN) ?? []) {
    if (/^([;&()\n]|&&|\|\|?)$/.test(token)) {
      if (step && (token === '&' || token === '(')) step.isOpenEnded = true;
      step = undefined;
    } else if (!/^&?[<>]/.test(token)) {
      if (!step) {
        step = { words: [], input: [], appends: [], overwrites: [] };
        steps.push(step);
      }
      const word = token.replace(QUOTED, (_all, single, double, escaped) => single ?? double ?? escaped);
      if (/\$\(|`/.test(token.replace(/'[^']*'|\\./g, ''))) step.isOpenEnded = true;
      if (token.startsWith('\0')) step.input.push(inputs[Number(token.slice(1))] ?? '');
      else if (previous.endsWith('>')) (previous.endsWith('>>') ? step.appends : step.overwrites).push(word);
      else if (previous !== '<') step.words.push(word);
    }
    previous = /^&?[<>]+$/.test(token) ? token : '';
  }
  return steps;
}
