import path from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { RecordStore } from '../../src/store/record-store.ts';
import { scratchFolder } from '../support/scratch.ts';

test('answers that format 1 kept only in requests show in the timeline after the upgrade', () => {
  const file = path.join(scratchFolder(), 'afterturn.db');
  const old = new Database(file, MIGRATIONS.slice(0, 1));
  old.run(`INSERT INTO threads VALUES (1, 't', 0, 0, 0, 0, '{}', '{"rev":9}')`);
  const asked = { status: 'answered', title: 'May I?', createdAt: 1 };
  const modes = [{ id: 'auto', label: 'Auto' }];
  const stored = [
    ['turn', { id: 'turn', status: 'completed' }],
    ['item', { id: 'call', turnId: 'turn', kind: 'tool', status: 'failed', output: 'Declined' }],
    ['request', { ...asked, id: 'a', kind: 'approval', itemId: 'call', answer: { decision: 'deny', message: 'No' } }],
    ['request', { ...asked, id: 'b', kind: 'approval', answer: { decision: 'allow' } }],
    ['request', { ...asked, id: 'c', kind: 'plan', modes, answer: { decision: 'allow', mode: 'auto' } }],
    ['item', { id: 'reply', turnId: 'turn', kind: 'text', status: 'completed', text: 'Done' }],
  ] as const;
  for (const [at, [kind, record]] of stored.entries())
    new RecordStore(old).write('t', at, { type: 'put', kind, record: { ...record, seq: at + 1 } });
  old.close();

  const db = new Database(file);
  expect(new RecordStore(db).items('t', { turnId: 'turn' }, { count: 10 }).entries).toMatchObject([
    { id: 'call', output: 'Declined', decision: { outcome: 'denied', note: 'No' } },
    { kind: 'notice', text: 'You approved the plan.\nMode: Auto' },
    { id: 'reply' },
  ]);
  db.close();
});
