const MiB = 1024 * 1024;

/** The limits that a user can run into. docs/limits.md says what happens when each one is reached. */
export const LIMITS = {
  messageChars: 1_000_000,
  titleChars: 200,
  /** The length of a name, title or line of progress that an agent reports. */
  labelChars: 2000,
  queueLength: 500,
  /** How long the queue waits for a message that is being edited, after the editor last said so. */
  editingMs: 3 * 60_000,
  attachmentsPerMessage: 20,
  attachmentBytes: 20 * MiB,
  /** Recall reads the most recent threads, and ends after this many prompts or with the one that reaches this size. */
  recalledThreads: 50,
  recalledPrompts: 200,
  recalledChars: 2_000_000,
  savedPromptChars: 20_000,
  bodyBytes: 8 * MiB,
  jsonDepth: 32,
  jsonValues: 10_000,
  connections: 512,
  machines: 64,
  /** How many responses are kept to answer a repeated call, and for how long. */
  callKeys: 2000,
  callKeyHours: 24,
  /** A live client with this many unsent bytes gets no more changes. It is resynced when it reads again. */
  clientBacklogBytes: MiB,
  clientFrameBytes: 4096,
  /** The length of a tool's input, output or diff in pages and live frames. */
  previewChars: 8192,
  /** The length of a tool's input, output or diff in the store. */
  outputChars: 1_000_000,
  agentFrameBytes: 64 * MiB,
  outboxChars: 16 * MiB,
  turnsPerPage: 30,
  itemsPerPage: 500,
  /** Once the items in a page of turns reach this size, the remaining turns share the same amount again equally. */
  pageBytes: MiB,
  threadsPerPage: 100,
  snapshotFileBytes: 10 * MiB,
  /** How many new files one snapshot includes, and their total size. New files are neither tracked nor ignored. */
  snapshotNewFiles: 20_000,
  snapshotNewBytes: 500 * MiB,
  /** A larger file is read-only, and only its first `previewedFileBytes` are shown. */
  editedFileBytes: 16 * MiB,
  previewedFileBytes: 2 * MiB,
  /** The body of a save, which has room for JSON's escapes. */
  saveBodyBytes: 64 * MiB,
  rawFileBytes: 64 * MiB,
  folderEntries: 20_000,
  locatedNames: 200,
  patchChars: 2_000_000,
  patchesPerCall: 200,
  /** How many "viewed" marks a thread keeps. */
  viewedFiles: 5000,
  commandOutputChars: 100_000,
  queuedMerges: 200,
  /** How often a merge wakes its agent: by default, and at most. */
  mergeTries: 3,
  maxMergeTries: 10,
  mergeListedFiles: 200,
  /** The most recently used worktrees, whose statuses are kept current and which are compared with each other. */
  comparedWorktrees: 200,
  /** How long a side question or a draft may take, how many can be open at once, and the length of an answer. */
  questionMs: 3 * 60_000,
  /** The wait for an agent to start and report its MCP servers, which may have to start too. */
  inspectionMs: 120_000,
  /** The MCP servers, and the skills, that are listed for a thread. */
  listedTools: 1000,
  openQuestions: 8,
  answerChars: 100_000,
  hitsPerPage: 20,
  searchPageMs: 2000,
  delegationDepth: 3,
  childrenAtWork: 8,
  delegatedAtWork: 24,
  /** The length of a prompt or message that one agent sends to another. */
  delegatedChars: 100_000,
  reportChars: 20_000,
  transcriptChars: 50_000,
  toolWaitSeconds: 45,
  toolCallBytes: MiB,
  openToolCalls: 32,
  terminals: 32,
  terminalScrollbackLines: 5000,
  /** The limit for a terminal's columns, and also for its rows. */
  terminalCells: 500,
  /** The size of typed or pasted input that the program in the terminal has not read yet. */
  terminalInputBytes: 4 * MiB,
  /** A viewer with this much undrawn output gets no more. It is sent the whole screen once it has drawn the rest. */
  terminalBacklogChars: MiB / 2,
  /** How many previews keep their origin, and how many of the extra ports for paired devices are open at once. */
  previewOrigins: 1000,
  previewPorts: 16,
  /** How many of a previewed page's errors are kept, and the length of each error or picked element. */
  previewErrors: 20,
  previewTextChars: 2000,
  schedules: 200,
  scheduledChars: 20_000,
  triggers: 500,
  triggersPerThread: 20,
  triggerDays: 90,
  /** The body of a request to a trigger's URL. */
  triggerBodyBytes: MiB,
  /** The command of a trigger or a check. */
  triggerCommandChars: 4000,
  checkRounds: 100,
  keepGreenDays: 30,
  /** The checks in a pull request's summary. Failed and pending ones come first. */
  pullRequestChecks: 200,
  /** The checks in one wake, and also the comments. */
  pullRequestFeedback: 20,
  /** The pages of one list on a forge, with 100 entries each. */
  forgePages: 100,
  /** The recent threads whose branches are searched for a pull request after a restart. */
  searchedBranches: 100,
  notificationsKept: 200,
  pushSubscriptions: 100,
} as const;

export const DEFAULT_CHECK_ROUNDS = 10;

/** A check of ten rounds and a handful of subagents stay far below this. */
export const DEFAULT_MAX_AUTOMATIC_TURNS = 50;
