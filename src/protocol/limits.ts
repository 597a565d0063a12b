const MiB = 1024 * 1024;

/** Every bound that a user can meet. docs/limits.md says what happens at each. */
export const LIMITS = {
  messageChars: 1_000_000,
  titleChars: 200,
  /** A name, title or line of progress that an agent reports. */
  labelChars: 2000,
  queueLength: 500,
  /** How long the queue waits for a message that is being edited, from the last sign of that. */
  editingMs: 3 * 60_000,
  attachmentsPerMessage: 20,
  attachmentBytes: 20 * MiB,
  bodyBytes: 8 * MiB,
  jsonDepth: 32,
  jsonValues: 10_000,
  connections: 512,
  machines: 64,
  /** Answers that are kept for a repeat of their call, and for how long. */
  callKeys: 2000,
  callKeyHours: 24,
  /** Unsent bytes after which a live client is skipped, to be caught up when it reads again. */
  clientBacklogBytes: MiB,
  clientFrameBytes: 4096,
  /** A tool's input, output or diff as pages and live frames carry it. */
  previewChars: 8192,
  /** The same as it is stored. */
  outputChars: 1_000_000,
  agentFrameBytes: 64 * MiB,
  outboxChars: 16 * MiB,
  turnsPerPage: 30,
  itemsPerPage: 500,
  /** Of items. Once a page of turns has so much, each further turn gets only its equal share of as much again. */
  pageBytes: MiB,
  threadsPerPage: 200,
  snapshotFileBytes: 10 * MiB,
  /** What one snapshot takes on of files that git neither tracks nor ignores. */
  snapshotNewFiles: 20_000,
  snapshotNewBytes: 500 * MiB,
  patchChars: 2_000_000,
  patchesPerCall: 200,
  commandOutputChars: 100_000,
  hitsPerPage: 20,
  searchPageMs: 2000,
  delegationDepth: 3,
  childrenAtWork: 8,
  delegatedAtWork: 24,
  /** A delegated prompt or message. */
  delegatedChars: 100_000,
  reportChars: 20_000,
  transcriptChars: 50_000,
  toolWaitSeconds: 45,
  toolCallBytes: MiB,
  openToolCalls: 32,
  terminals: 32,
  terminalScrollbackLines: 5000,
  /** Columns, and rows. */
  terminalCells: 500,
  /** Typed or pasted, and not yet read by the program. */
  terminalInputBytes: 4 * MiB,
  /** Undrawn output after which a viewer is skipped, to get the screen afresh when it has caught up. */
  terminalBacklogChars: MiB / 2,
  schedules: 200,
  scheduledChars: 20_000,
  notificationsKept: 200,
  pushSubscriptions: 100,
} as const;
