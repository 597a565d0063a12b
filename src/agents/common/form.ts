// Turns the forms of MCP's and ACP's elicitation into questions for the user.
import type { Question } from '../../protocol/records.ts';
import { constraintsOf } from './constraints.ts';
import { type Fields, fields, list, string } from './fields.ts';
import { oneLine } from './one-line.ts';
import type { AgentRequest } from './request.ts';

/** Every question needs an answer, so an optional form field gets this extra option. */
const SKIP = 'Leave empty';
/** claude-agent-acp follows each choice field with a text field that has this suffix, for a custom answer. */
const CUSTOM_SUFFIX = '_custom';

interface Field {
  id: string;
  schema: Fields;
  options: { label: string; description?: string; value: unknown }[];
  allowsCustom: boolean;
  /** The value that `SKIP` sends. This is set only if the field can be left empty. */
  empty?: { value?: '' | [] };
}

export function formOf(text: string, requestedSchema: unknown): AgentRequest {
  const { properties, required } = fields(requestedSchema);
  const schemas = new Map(Object.entries(fields(properties)));
  const hasCustomField = (id: string) =>
    schemas.has(id + CUSTOM_SUFFIX) && optionsOf(fields(schemas.get(id))).length > 0;
  const shown = [...schemas]
    .filter(([id]) => !(id.endsWith(CUSTOM_SUFFIX) && hasCustomField(id.slice(0, -CUSTOM_SUFFIX.length))))
    .map(([id, schema]): Field => {
      const allowsCustom = hasCustomField(id);
      const isNeeded = allowsCustom || (Array.isArray(required) && required.includes(id));
      const empty = isNeeded ? emptyValueOf(fields(schema)) : {};
      return { id, schema: fields(schema), options: optionsOf(fields(schema)), allowsCustom, empty };
    });
  const title = oneLine(text);
  // Some clients show only the questions, so the first question also says who is asking and why.
  const questions = shown.map((field, at) => questionOf(field, at ? undefined : text, shown.length === 1));
  return {
    request: questions.length ? { kind: 'question', title, questions } : { kind: 'approval', title, reason: text },
    reply({ decision, answers = {} }) {
      if (decision === 'deny') return { action: 'decline' };
      const content: Fields = {};
      for (const field of shown) {
        const filled = fill(field, answers[field.id] ?? []);
        if (typeof filled === 'string') return `"${string(field.schema.title) ?? field.id}" takes ${filled}.`;
        Object.assign(content, filled);
      }
      return { action: 'accept', content };
    },
  };
}

/** Converts an MCP server's request, which asks the user to fill in a form, to open a page or to approve `input`. */
export function elicitationOf({ serverName, message, url, requestedSchema }: Fields, input?: string): AgentRequest {
  const title = `${serverName}: ${message}`;
  const form = formOf(title, requestedSchema);
  if (form.request.kind === 'question') return form;
  return {
    request: { kind: 'approval', title, input: string(url) ?? input },
    reply: (answer) => (url && answer.decision !== 'deny' ? { action: 'accept' } : form.reply(answer)),
  };
}

function optionsOf(schema: Fields): Field['options'] {
  if (schema.type === 'boolean') return [true, false].map((value) => ({ label: value ? 'Yes' : 'No', value }));
  const { oneOf, anyOf, enum: plain } = schema.type === 'array' ? fields(schema.items) : schema;
  const names = Array.isArray(schema.enumNames) ? schema.enumNames : [];
  if (Array.isArray(plain)) return plain.map((value, at) => ({ label: String(names[at] ?? value), value }));
  return list(oneOf ?? anyOf).map(({ const: value, title, description }) => ({
    label: string(title) ?? String(value),
    description: string(description),
    value,
  }));
}

/** A required field must be present, but an empty list or an empty text can satisfy that. */
function emptyValueOf({ type, minItems, default: preset }: Fields): Field['empty'] {
  if (type === 'array' && !minItems) return { value: [] };
  return preset === '' ? { value: '' } : undefined;
}

function questionOf(field: Field, message: string | undefined, isAlone: boolean): Question {
  const { id, schema, options, allowsCustom, empty } = field;
  const header = string(schema.title);
  const name = string(schema.description) ?? (isAlone ? undefined : (header ?? id));
  const about = [message, name].filter(Boolean).join('\n');
  const wanted = constraintsOf(schema).map(({ wanted }) => wanted);
  return {
    id,
    header,
    text: wanted.length ? `${about} (${wanted.join(', ')})` : about,
    options: [
      ...options.map(({ label, description }) => ({ label, description })),
      ...(empty ? [{ label: SKIP }] : []),
    ],
    multiple: schema.type === 'array',
    optionsOnly: (options.length > 0 && !allowsCustom) || undefined,
    default: defaultOf(field),
  };
}

function defaultOf({ schema, options, empty }: Field): string[] | undefined {
  const values = [schema.default ?? []].flat();
  const texts = options.length
    ? options.filter(({ value }) => values.some((one) => one === value)).map(({ label }) => label)
    : values.map(String).filter(Boolean);
  return texts.length ? texts : empty && [SKIP];
}

/** Returns the field's part of the reply or, if the answer is invalid, a description of what the field accepts. */
function fill({ id, schema, options, allowsCustom, empty }: Field, answer: string[]): Fields | string {
  const isOption = (text: string) => options.some(({ label }) => label === text);
  const given = answer.filter((text) => isOption(text) || !empty || text !== SKIP);
  if (!given.length) return empty?.value === undefined ? {} : { [id]: empty.value };
  const values = options.filter(({ label }) => given.includes(label)).map(({ value }) => value);
  const words = given.filter((text) => !isOption(text)).join(', ');
  const chosen = values.length ? { [id]: schema.type === 'array' ? values : values[0] } : {};
  if (words && allowsCustom) return { ...chosen, [id + CUSTOM_SUFFIX]: words };
  if (words && options.length) return 'only its options';
  const value = words ? (schema.type === 'integer' || schema.type === 'number' ? Number(words) : words) : chosen[id];
  return constraintsOf(schema).find(({ holds }) => !holds(value))?.wanted ?? { [id]: value };
}
