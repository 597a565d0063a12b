// The JSON Schema that the pinned Codex generates for its protocol.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Ajv from 'ajv';
import { AGENTS_PATH } from '../support/agents.ts';

/** A response carries no method, so it is known by its members. */
const RESPONSES = {
  decision: 'CommandExecutionRequestApprovalResponse',
  answers: 'ToolRequestUserInputResponse',
  permissions: 'PermissionsRequestApprovalResponse',
  action: 'McpServerElicitationRequestResponse',
};
const NAMES = [
  'ClientRequest',
  'ClientNotification',
  'ServerNotification',
  'ServerRequest',
  'codex_app_server_protocol.schemas',
  ...Object.values(RESPONSES),
];

const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
export const schemas = generate();

function generate() {
  const HOME = fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-schema-'));
  try {
    const args = ['app-server', 'generate-json-schema', '--experimental', '--out', HOME];
    execFileSync('codex', args, { env: { HOME, PATH: AGENTS_PATH }, stdio: 'ignore' });
    return Object.fromEntries(NAMES.map((name) => [name, JSON.parse(fs.readFileSync(`${HOME}/${name}.json`, 'utf8'))]));
  } finally {
    fs.rmSync(HOME, { recursive: true });
  }
}

export function schemaProblems(frame): string[] {
  if (frame.error) return [];
  const check = (name: string, pointer: string, value: unknown) => {
    if (!ajv.schemas[name]) ajv.addSchema(schemas[name], name);
    return ajv.validate(`${name}#${pointer}`, value) ? [] : [`${JSON.stringify(frame)}: ${ajv.errorsText()}`];
  };
  if (frame.result) return check(RESPONSES[Object.keys(frame.result)[0]], '', frame.result);
  const name = frame.id === undefined ? 'ClientNotification' : 'ClientRequest';
  const { oneOf, definitions } = schemas[name];
  const at = oneOf.findIndex(({ properties }) => properties.method.enum.includes(frame.method));
  if (at === -1) return [`There is no method ${frame.method}`];
  // Codex ignores a member that it does not know, and its schema allows one.
  const known = definitions?.[oneOf[at].properties.params?.$ref?.split('/').at(-1)]?.properties ?? {};
  const unknown = Object.keys(frame.params ?? {}).filter((key) => !(key in known));
  return [...check(name, `/oneOf/${at}`, frame), ...unknown.map((key) => `${frame.method} takes no ${key}`)];
}
