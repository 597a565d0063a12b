import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** Writes a session in Claude's format. A turn is a prompt, a command with 20 kB of output, and a reply. */
export function writeClaudeSession({ home, cwd }: { home: string; cwd: string }, turns: number, title = 'ask'): void {
  const sessionId = randomUUID();
  const folder = path.join(home, '.claude/projects', cwd.replace(/[^a-z0-9]/gi, '-'));
  fs.mkdirSync(folder, { recursive: true });
  const file = fs.openSync(path.join(folder, `${sessionId}.jsonl`), 'w');
  let parentUuid: string | null = null;
  function add(type: 'user' | 'assistant', content: unknown) {
    const uuid = randomUUID();
    const entry = {
      parentUuid,
      type,
      message: { id: uuid, role: type, content },
      uuid,
      timestamp: new Date(),
      cwd,
      sessionId,
    };
    fs.writeSync(file, `${JSON.stringify(entry)}\n`);
    parentUuid = uuid;
  }
  const output = randomBytes(9000).toString('hex').replace(/.{8}/g, '$& ');
  for (let at = 1; at <= turns; at++) {
    add('user', `${title} ${at}`);
    add('assistant', [{ type: 'tool_use', id: `call-${at}`, name: 'Bash', input: { command: `cat ${at}.log` } }]);
    add('user', [{ type: 'tool_result', tool_use_id: `call-${at}`, content: output }]);
    add('assistant', [{ type: 'text', text: `reply ${at}` }]);
  }
  fs.closeSync(file);
}
