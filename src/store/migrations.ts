import type { Queries } from './queries.ts';
import { showStoredDecisions } from './upgrade-decisions.ts';
import { addRecaps } from './upgrade-recaps.ts';

/**
 * The format version is the number of steps applied, kept in `user_version`. A released step never changes.
 * Free text is stored only inside JSON, because the driver cuts a bound string at its first NUL.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE threads (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    updated_at INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    leads INTEGER NOT NULL,
    live INTEGER NOT NULL,
    summary TEXT NOT NULL,
    head TEXT NOT NULL
  );
  CREATE INDEX threads_by_recency ON threads (archived, updated_at, id);
  CREATE INDEX threads_leading ON threads (key) WHERE leads;
  CREATE INDEX threads_live ON threads (key) WHERE live;

  -- Thread keys whose records are to be deleted, with the id that their files lie under.
  CREATE TABLE leftovers (key INTEGER PRIMARY KEY, id TEXT NOT NULL);
  CREATE TRIGGER leftovers_added AFTER DELETE ON threads BEGIN INSERT INTO leftovers VALUES (old.key, old.id); END;
  CREATE TRIGGER leftovers_claimed AFTER INSERT ON threads BEGIN DELETE FROM leftovers WHERE key = new.key; END;

  -- "whole" is set when "json" is clipped. It comes last, so that reading a page never touches it. An item's are packed,
  -- so SQL cannot look into them. A thread's title has a row too, for search alone.
  CREATE TABLE records (
    key INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    seq INTEGER NOT NULL,
    rev INTEGER NOT NULL,
    open INTEGER NOT NULL,
    is_edit INTEGER NOT NULL DEFAULT 0,
    json NOT NULL,
    whole,
    UNIQUE (thread, kind, id)
  );
  CREATE INDEX records_by_owner ON records (thread, kind, owner, seq);
  CREATE INDEX records_by_rev ON records (thread, rev);
  CREATE INDEX records_open ON records (thread) WHERE open;

  -- Streamed text of open items. Rewriting the item for each batch would cost the square of its length.
  CREATE TABLE tails (key INTEGER PRIMARY KEY, thread INTEGER NOT NULL, item TEXT NOT NULL, json TEXT NOT NULL);

  -- Which snapshots a thread's turns began and ended with. The snapshots themselves are git trees, in the data folder.
  CREATE TABLE snapshots (thread INTEGER NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (thread, name)) WITHOUT ROWID;
  CREATE TRIGGER snapshots_of_deleted AFTER DELETE ON threads BEGIN DELETE FROM snapshots WHERE thread = old.key; END;

  -- The search index, by record key: only which terms a record has, with no text and no positions. Terms hold punctuation.
  CREATE VIRTUAL TABLE search_index USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none,
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\\]^_\`{|}~'"
  );
  INSERT INTO search_index (search_index, rank) VALUES ('deletemerge', 0);
  -- Keys of records to index, and negated keys of those to take out. Triggers fill it, so no writer can forget to.
  -- "begun" is set while the indexer has read a part of the record as it stands.
  CREATE TABLE search_queue (key INTEGER PRIMARY KEY, begun INTEGER NOT NULL DEFAULT 0);
  CREATE TRIGGER search_added AFTER INSERT ON records WHEN new.kind IN ('item', 'task', 'title') AND NOT new.open
    BEGIN INSERT INTO search_queue (key) VALUES (new.key) ON CONFLICT DO NOTHING; END;
  CREATE TRIGGER search_changed AFTER UPDATE ON records WHEN new.kind IN ('item', 'task') AND NOT new.open
    BEGIN INSERT INTO search_queue (key) VALUES (new.key) ON CONFLICT DO UPDATE SET begun = 0; END;
  CREATE TRIGGER search_removed AFTER DELETE ON records WHEN old.kind IN ('item', 'task', 'title') BEGIN
    DELETE FROM search_queue WHERE key = old.key;
    INSERT INTO search_queue (key) VALUES (-old.key) ON CONFLICT DO NOTHING;
  END;

  CREATE TABLE devices (id TEXT NOT NULL UNIQUE, hash TEXT NOT NULL UNIQUE, json TEXT NOT NULL);

  -- "told" is the id of its last notification that this machine knows of.
  CREATE TABLE machines (name TEXT PRIMARY KEY, json TEXT NOT NULL, told INTEGER) WITHOUT ROWID;
  CREATE TABLE remote_threads (
    id TEXT NOT NULL UNIQUE,
    machine TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    leads INTEGER NOT NULL,
    json TEXT NOT NULL
  );
  CREATE INDEX remote_threads_by_recency ON remote_threads (archived, updated_at, id);
  CREATE INDEX remote_threads_leading ON remote_threads (machine) WHERE leads;

  -- The agents' own sessions that a thread has been in, which an import leaves to it. "left_at" is null while it is in one.
  CREATE TABLE sessions (thread INTEGER NOT NULL, id TEXT NOT NULL, left_at INTEGER, PRIMARY KEY (id, thread)) WITHOUT ROWID;
  CREATE TRIGGER sessions_of_deleted AFTER DELETE ON threads BEGIN DELETE FROM sessions WHERE thread = old.key; END;

  CREATE TABLE notifications (id INTEGER PRIMARY KEY AUTOINCREMENT, thread INTEGER, stage TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TRIGGER notifications_of_remote AFTER DELETE ON remote_threads
    BEGIN DELETE FROM notifications WHERE thread IS NULL AND json ->> 'threadId' = old.id; END;
  CREATE TABLE push_subscriptions (endpoint TEXT PRIMARY KEY, device TEXT, json TEXT NOT NULL) WITHOUT ROWID;
  CREATE TRIGGER pushes_of_revoked AFTER DELETE ON devices BEGIN DELETE FROM push_subscriptions WHERE device = old.id; END;

  -- "due_at" is null while a schedule is paused.
  CREATE TABLE schedules (id TEXT NOT NULL UNIQUE, thread INTEGER NOT NULL, due_at INTEGER, json TEXT NOT NULL);
  CREATE TRIGGER plans_of_deleted AFTER DELETE ON threads BEGIN
    DELETE FROM schedules WHERE thread = old.key;
    DELETE FROM notifications WHERE thread = old.key;
  END;

  -- Sums by quarter of an hour. They name no thread: what was spent stays spent.
  CREATE TABLE usage (
    slot INTEGER, project TEXT, agent TEXT, model TEXT,
    input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER, cost REAL, unpriced INTEGER,
    PRIMARY KEY (slot, project, agent, model)
  ) WITHOUT ROWID;
  -- The model calls in those sums, so that an import of their session, or of a fork of it, does not add them again.
  CREATE TABLE counted_calls (hash INTEGER PRIMARY KEY);
  CREATE TABLE plan_limits (agent TEXT, name TEXT, json TEXT NOT NULL, PRIMARY KEY (agent, name)) WITHOUT ROWID;

  -- Commands that the runner may not have yet.
  CREATE TABLE commands (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
  `,
  `
  -- A held message gets the kind of its hold. Its reason may be a copy of another's, so its own consent request decides.
  UPDATE records AS message SET json = json_set(json, '$.hold', coalesce(
    (
      SELECT CASE
        WHEN consent.open THEN 'consent'
        WHEN consent.json ->> '$.answer.decision' IN ('allow', 'allow_always') THEN NULL
        ELSE 'denied' END
      FROM records AS consent
      WHERE consent.thread = message.thread AND consent.kind = 'request' AND consent.id = 'consent-' || message.id
    ),
    CASE
      WHEN json ->> 'delegated' AND json ->> 'heldReason' LIKE 'The user did not allow this.%' THEN 'denied'
      WHEN json ->> 'heldReason' = 'You stopped the agent.' THEN 'stopped'
      WHEN json ->> 'heldReason' LIKE 'The worktree''s set-up %' THEN 'setup'
      ELSE 'failed' END
  )) WHERE open AND kind = 'message' AND json ->> 'state' = 'held';
  UPDATE threads SET summary = json_set(summary, '$.heldMessages', (
    SELECT count(*) FROM records
    WHERE thread = threads.key AND open AND kind = 'message' AND json ->> 'hold' IN ('stopped', 'failed', 'setup')
  )) WHERE summary ->> 'heldMessages';

  -- A thread's rewinds and undos, with what undoing each needs. Their turns stay in "records", under another kind.
  CREATE TABLE rewinds (
    key INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL,
    id TEXT NOT NULL UNIQUE,
    unfinished INTEGER NOT NULL,
    summary TEXT NOT NULL,
    json TEXT NOT NULL
  );
  CREATE INDEX rewinds_by_thread ON rewinds (thread);
  CREATE INDEX rewinds_unfinished ON rewinds (thread) WHERE unfinished;
  CREATE TRIGGER rewinds_of_deleted AFTER DELETE ON threads BEGIN DELETE FROM rewinds WHERE thread = old.key; END;
  CREATE TRIGGER search_set_aside AFTER UPDATE OF kind ON records WHEN old.kind IN ('item', 'task') AND new.kind != old.kind BEGIN
    DELETE FROM search_queue WHERE key = old.key;
    INSERT INTO search_queue (key) VALUES (-old.key) ON CONFLICT DO NOTHING;
  END;
  -- Format 1 kept only the files of each rewind, and not its time.
  INSERT INTO rewinds (thread, id, unfinished, summary, json)
    SELECT thread, new_id, 0,
      json_object('id', new_id, 'kind', 'rewind', 'at', at, 'turns', 0, 'files', json_array_length(changes), 'state', 'done'),
      json_object('changes', json(changes))
    FROM (
      SELECT thread, printf('%04x%04x', thread, listed.key) AS new_id, updated_at AS at, listed.key AS place, listed.value AS changes
      FROM snapshots JOIN threads ON threads.key = thread, json_each(snapshots.json) AS listed WHERE name = 'rewinds'
    ) ORDER BY thread, place;
  UPDATE threads SET
    head = json_set(head, '$.lastRewind', json(latest.summary)),
    summary = json_set(threads.summary, '$.lastRewind', json(latest.summary))
  FROM (SELECT thread, summary, max(key) FROM rewinds GROUP BY thread) AS latest WHERE latest.thread = threads.key;

  -- Calls that carried an Idempotency-Key, by its hash. An entry is encrypted with that key.
  CREATE TABLE calls (id TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, entry BLOB NOT NULL);
  CREATE INDEX calls_by_age ON calls (at);
  `,
  `
  -- A wake lists its reasons. Format 2 had one kind, the end of a delegated thread, and listed only ids.
  UPDATE threads SET head = json_set(json_remove(head, '$.untold'), '$.pendingWakes', json((
    SELECT json_group_array(json_object('id', value, 'delegated', json('true'))) FROM json_each(head, '$.untold')
  ))) WHERE head ->> '$.untold' IS NOT NULL;
  UPDATE threads SET head = json_set(json_remove(head, '$.wake.taskIds'), '$.wake.reasons', json((
    SELECT json_group_array(json_object('id', value, 'delegated', json('true'))) FROM json_each(head, '$.wake.taskIds')
  ))) WHERE head ->> '$.wake' IS NOT NULL;
  `,
];

/** The part of an upgrade that SQL cannot do. It runs in the same transaction, once the tables have the newest format. */
export function upgradeRecords(db: Queries, fromFormat: number): void {
  if (fromFormat === 1) showStoredDecisions(db);
  if (fromFormat <= 2) addRecaps(db);
}
