// Reads shell commands: which ones plainly serve, and which processes they started. There is no I/O here.
import { parse } from 'shell-quote';
import { tryOr } from '../../system/try-or.ts';

const MAX_COMMAND_CHARS = 10_000;
const REDIRECTIONS = ['>', '>>', '<', '>&', '<&'];
/** These words come before the program that does the work. */
const LAUNCHER =
  /^(?:(?:\w+=\S*|exec|env|cross-env|nohup|npx|bunx|pnpx|uvx|node|python[\d.]*|ruby|(?:npm|pnpm|yarn) (?:exec|dlx)|bundle exec|(?:uv|poetry|pipenv) run) )+/;
const SERVING = new RegExp(
  `^(?:${[
    '(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve|preview|storybook)(?::(?:web|app|client|server|api|frontend|backend))?',
    '(?:deno task|turbo(?: run)?) dev',
    'vite(?: dev| serve| preview|(?= \\d|$| [\\d.]+| localhost))',
    '(?:next|nuxt|nuxi|astro|remix|react-router|vitepress|docusaurus|gatsby|expo|react-scripts|nest) (?:dev|develop|start|preview)',
    '(?:storybook|wrangler|netlify|vercel|fastapi|rsbuild) dev',
    '(?:ng|nx|webpack|vue-cli-service|jekyll|mkdocs|mdbook|trunk|hugo|php artisan) serve',
    'webpack-dev-server|http-server|live-server|serve|http\\.server|uvicorn|gunicorn|puma',
    '(?:flask|streamlit) run|(?:manage|django-admin) runserver|rails (?:s|server)|hugo server|mix phx\\.server',
    'php (?:localhost|[\\d.]+):\\d+',
  ].join('|')})(?: |$)`,
);
const TAKES_VALUE = /^(--(prefix|filter|cwd|dir|workspace|config|mode|port|base)|-[CFw])$/;
const TESTING = /^(?:(?:npm|pnpm|yarn|bun|deno)(?: run)? test|vitest|jest|mocha|playwright|cypress|pytest)\b/;
/** These commands only prepare the shell, so they never listen. */
const PREPARING = /^(?:cd|export|unset|set|source|\.|nvm|sleep|echo|\w+=\S*)(?: |$)/;
/** These commands only pass on the output of the one before them. */
const FILTER = /^(?:tee|cat|grep|sed|tail)(?: |$)/;

interface Step {
  words: string[];
  /** The operator before it, such as `&&`. */
  after?: string;
}

/** Splits a command line into its simple commands, without their redirections. */
function stepsOf(command: string): Step[] {
  const text = command.slice(0, MAX_COMMAND_CHARS).trim().replaceAll('\\\n', ' ').replaceAll('\n', ';');
  const tokens = tryOr(() => parse(text.replace(/ [\d&](?=>)/g, ' '), (name) => `$${name}`), []);
  const steps: Step[] = [{ words: [] }];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    if (typeof token === 'string') steps.at(-1)?.words.push(token);
    else if (!token || !('op' in token)) continue;
    else if (token.op === 'glob') steps.at(-1)?.words.push(token.pattern);
    else if (REDIRECTIONS.includes(token.op)) at++;
    else steps.push({ words: [], after: token.op });
  }
  return steps.filter(({ words }) => words.length);
}

/** A process shows its command with full paths, an interpreter and sometimes no flags, so all of those are left out. */
function essenceOf(words: string[]): string {
  const named = words.filter((word, at) => word && !word.startsWith('-') && !TAKES_VALUE.test(words[at - 1] ?? ''));
  return named.map(nameOf).join(' ').replace(LAUNCHER, '');
}

/** A project's own file keeps its extension, so that `serve.js` is not taken for the program `serve`. */
function nameOf(word: string): string {
  if (isAssignment(word)) return 'name=';
  const isTool = /node_modules\/|(^|\/)(pnpm|yarn|manage)\.\w+$/.test(word);
  const name = word.replace(/^.*\/|@[\w.]+$/g, '');
  return isTool ? name.replace(/\.([cm]?js|py)$/, '') : name;
}

const isAssignment = (word: string) => /^\w+=/.test(word);

const essenceOfProcess = (commandLine: string) => essenceOf(commandLine.split(' '));

/** The step that a command ends in, and the steps that run before it or beside it. */
function mainStep(command: string): { main?: Step; earlier: Step[] } {
  const earlier = stepsOf(command).filter(({ words, after }) => after !== '|' || !FILTER.test(words.join(' ')));
  return { main: earlier.pop(), earlier };
}

/** The words of a command that runs one program and nothing else. */
function soleProgram(command: string): string[] | undefined {
  const steps = stepsOf(command);
  return steps.length === 1 && !/[#;&|<>\n]/.test(command) ? steps[0]?.words : undefined;
}

export const isServingProcess = (commandLine: string) => SERVING.test(essenceOfProcess(commandLine));

/**
 * Whether a task that listens is plainly a dev server. `processes` are the command lines of the process that listens and
 * of its ancestors. Whatever else the task would do afterwards or meanwhile makes it unfinished work.
 */
export function isPlainlyServing(command: string, processes: string[], runCommands: string[]): boolean {
  if (processes.some((line) => TESTING.test(essenceOfProcess(line)) || /^\S*node .*--test\b/.test(line))) return false;
  if (runCommands.some((run) => run.trim() === command.trim())) return true;
  const { main, earlier } = mainStep(command);
  if (!main || [...earlier, main].some(({ after }) => after && after !== '&&' && after !== ';')) return false;
  const essence = essenceOf(main.words);
  const plain = (words: string[] = []) => words.filter((word) => !isAssignment(word)).join(' ');
  const isRunCommand = runCommands.some((run) => plain(soleProgram(run)) === plain(main.words));
  if (!isRunCommand && !SERVING.test(essence)) return false;
  const isServer = (line: string) => isServingProcess(line) || essenceOfProcess(line) === essence;
  // In `npm test && npm run dev`, the port may belong to the tests.
  return earlier.every(({ words }) => PREPARING.test(words.join(' '))) || processes.some(isServer);
}

/** How much of a task's command a process shows. It is 0 if the command did not start that process. */
export function likeness(command: string, commandLine: string): number {
  const unquoted = (text: string) => ` ${text} `.replace(/['"\\]/g, '').replace(/\s+/g, ' ');
  if (unquoted(commandLine).includes(unquoted(command))) return command.length;
  // A shell replaces itself with the last program of its command. The values of variables are not known here.
  const essence = essenceOf(mainStep(command).main?.words ?? []).replace(/ \S*\$.*/, '');
  return essence && `${essenceOfProcess(commandLine)} `.startsWith(`${essence} `) ? essence.length : 0;
}

/** These tools take a port from `--port`, and ignore $PORT. */
const IGNORES_PORT =
  /^(?:vite(?: dev| serve| preview)?$|(?:astro|react-router|vitepress|storybook|wrangler|rsbuild) (?:dev|preview)|remix vite:dev|(?:ng|webpack) serve|webpack-dev-server|(?:docusaurus|expo) start|gatsby develop)/;

/** Adds `--port` to a command that ends in a tool which would ignore $PORT, unless a port is chosen already. */
export function withPortFlag(command: string, scripts: Record<string, string>, port: number): string {
  const words = soleProgram(command);
  if (!words) return command;
  const [, manager, name = ''] = words.join(' ').match(/^(npm|pnpm|yarn|bun) (?:run )?([^\s-]\S*)/) ?? [];
  const script = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
  const tool = script === undefined ? words : (stepsOf(script).at(-1)?.words ?? []);
  const choosesPort = [...words, ...tool].some((word) => /^(--port|-p)(=|$)/.test(word));
  // The words after the first flag can be that flag's value.
  const program = tool.join(' ').replace(/ -.*/, '').split(' ');
  if (choosesPort || !IGNORES_PORT.test(essenceOf(program))) return command;
  // npm keeps flags for itself unless they follow `--`.
  const separator = (manager ?? words[0]) === 'npm' && !words.includes('--') ? ' --' : '';
  return `${command.trim()}${separator} --port ${port}`;
}
