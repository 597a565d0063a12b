// Describes invalid input for a person, who filled in a form or typed a command and does not know the field names.
import type { z } from 'zod';
import { AfterturnError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { firstChars } from '../protocol/text.ts';

type Issue = z.core.$ZodIssue;

const MAX_ISSUES_NAMED = 5;
const MAX_ISSUE_CHARS = 300;
const PLAIN_NAMES = new Map([
  ['at', 'time'],
  ['base', 'base branch'],
  ['body', 'description'],
  ['cron', 'pattern'],
  ['cwd', 'folder'],
  ['q', 'search'],
  ['setup', 'setup command'],
  ['ssh', 'SSH destination'],
]);

export function refusalOf(all: Issue[]): AfterturnError {
  const issues = all.slice(0, MAX_ISSUES_NAMED);
  const fields = [...new Set(issues.map(({ path }) => path.join('.')).filter(Boolean))];
  if (issues.some(({ code, path }) => code === 'too_big' && path[0] === 'text')) {
    const limit = issues.find((issue) => issue.code === 'too_big')?.maximum ?? LIMITS.messageChars;
    const message = `A message can have ${limit} characters. Attach longer text as a file.`;
    return new AfterturnError('too_large', message, undefined, fields);
  }
  // One mistake can break several checks of a field.
  const first = issues.filter((issue, at) => issues.findIndex(({ path }) => `${path}` === `${issue.path}`) === at);
  const message = first.map((issue) => firstChars(sentenceOf(issue), MAX_ISSUE_CHARS)).join(' ');
  return new AfterturnError('invalid_input', message, undefined, fields);
}

function sentenceOf(issue: Issue): string {
  const field = issue.path.findLast((step) => typeof step === 'string') ?? 'input';
  const name = PLAIN_NAMES.get(field) ?? field.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  // Zod's own messages start with a capital letter. Ours start in lower case, and continue after the field's name.
  if (/^[a-z]/.test(issue.message))
    return `The ${name}${/^(is|must|has|holds) /.test(issue.message) ? '' : ' is not valid:'} ${issue.message}.`;
  switch (issue.code) {
    case 'too_small':
      if (issue.origin === 'array') return `The ${name} are too few. Give at least ${issue.minimum}.`;
      if (issue.origin !== 'string') return `The ${name} must be at least ${issue.minimum}.`;
      return issue.minimum === 1
        ? `The ${name} is empty. Give it some text.`
        : `The ${name} is too short. Give at least ${issue.minimum} characters.`;
    case 'too_big':
      if (issue.origin === 'array') return `The ${name} are too many. Give at most ${issue.maximum}.`;
      if (issue.origin !== 'string') return `The ${name} can be at most ${issue.maximum}.`;
      return `The ${name} is too long. It can have ${issue.maximum} characters.`;
    case 'invalid_value':
      return `The value for ${name} must be one of ${issue.values.map((value) => JSON.stringify(value)).join(', ')}.`;
    case 'invalid_type':
      if (issue.message.endsWith('undefined')) return `The ${name} is missing.`;
      return `The ${name} is not valid: ${issue.message.replace(/^Invalid input: /, '')}.`;
    case 'unrecognized_keys':
      return `This daemon does not know ${issue.keys.map((key) => JSON.stringify(key)).join(', ')}. Check the spelling, or after an update run \`afterturn daemon restart\`.`;
    default:
      return `The ${name} is not valid: ${issue.message.replace(/\.$/, '')}.`;
  }
}
