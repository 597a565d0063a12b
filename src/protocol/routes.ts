// The HTTP calls, under /api. Kept apart from their schemas so that clients and a starting daemon load no validator.

export type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

interface Route {
  http: `${Method} /${string}`;
  /**
   * Who may make the call. `owner` is whoever has the token file, and the browsers that they signed in; it is for calls
   * that grant access or control the daemon. `paired` also admits paired devices, and is for work with threads.
   * `anyone` needs no token.
   */
  who: 'owner' | 'paired' | 'anyone';
  /** The request's body is a file, so the input goes in the query. */
  bytesIn?: true;
  /** The response is a file. */
  bytesOut?: true;
  /** The call needs no input, so a request without a query is answered without loading the validator. */
  bare?: true;
  /** The call is never relayed to another machine. */
  notRelayed?: true;
  /** The call is not a GET, but it only reads or prepares something, so it can safely be dropped or repeated. */
  passive?: true;
  /** The call is idempotent. With `byId`, it is idempotent only if both requests have the same `id`. */
  repeatable?: true | 'byId';
}

export const ROUTES = {
  status: { http: 'GET /status', who: 'paired', bare: true },
  openApi: { http: 'GET /openapi.json', who: 'paired' },
  shutDown: { http: 'POST /shutdown', who: 'owner' },
  backUp: { http: 'POST /backups', who: 'owner' },
  createSignInLink: { http: 'POST /sign-in-links', who: 'owner', repeatable: true },
  signIn: { http: 'POST /sign-in', who: 'anyone', repeatable: true },
  createPairingLink: { http: 'POST /pairing-links', who: 'owner', repeatable: true },
  listDevices: { http: 'GET /devices', who: 'owner' },
  revokeDevice: { http: 'DELETE /devices/:deviceId', who: 'owner' },
  startTailscale: { http: 'POST /tailscale', who: 'owner', repeatable: true },
  stopTailscale: { http: 'DELETE /tailscale', who: 'owner', repeatable: true },
  cancelCall: { http: 'DELETE /calls/:key', who: 'paired', repeatable: true },

  // A paired device may change only the keys that `isOpenToPaired` lists.
  getConfig: { http: 'GET /config', who: 'paired', bare: true },
  changeConfig: { http: 'PATCH /config', who: 'paired' },
  getProjectFile: { http: 'GET /project-file', who: 'paired' },
  changeProjectFile: { http: 'PATCH /project-file', who: 'paired' },

  listMachines: { http: 'GET /machines', who: 'paired', bare: true },
  addMachine: { http: 'POST /machines', who: 'owner' },
  reconnectMachine: { http: 'POST /machines/:name/reconnect', who: 'paired', repeatable: true },
  removeMachine: { http: 'DELETE /machines/:name', who: 'owner' },

  listAgents: { http: 'GET /agents', who: 'paired', bare: true },
  checkAgent: { http: 'GET /agents/:agent/check', who: 'paired', bare: true },
  getCatalog: { http: 'GET /agents/:agent/catalog', who: 'paired' },
  warmAgent: { http: 'POST /agents/:agent/warm', who: 'paired', passive: true },
  addAccount: { http: 'POST /agents/:agent/accounts', who: 'owner' },
  previewRemoveProfile: { http: 'GET /agents/:agent/removal', who: 'owner' },
  removeProfile: { http: 'DELETE /agents/:agent', who: 'owner' },
  // These shells have a profile's environment, and can replace the programs that the daemon runs.
  getAgentTerminal: { http: 'GET /agents/:agent/terminal', who: 'owner' },
  openAgentTerminal: { http: 'POST /agents/:agent/terminal', who: 'owner', repeatable: true },
  closeAgentTerminal: { http: 'DELETE /agents/:agent/terminal', who: 'owner', repeatable: true },
  startDemo: { http: 'POST /demo', who: 'paired' },

  listProjects: { http: 'GET /projects', who: 'paired', bare: true },
  listFolders: { http: 'GET /folders', who: 'paired' },
  findFiles: { http: 'GET /files', who: 'paired' },
  getTrust: { http: 'GET /trust', who: 'paired' },
  setTrust: { http: 'POST /trust', who: 'paired', repeatable: true },

  listThreads: { http: 'GET /threads', who: 'paired', bare: true },
  createThread: { http: 'POST /threads', who: 'paired', repeatable: 'byId' },
  getThread: { http: 'GET /threads/:threadId', who: 'paired', bare: true },
  updateThread: { http: 'PATCH /threads/:threadId', who: 'paired', repeatable: true },
  previewArchive: { http: 'GET /threads/:threadId/archive', who: 'paired' },
  previewDelete: { http: 'GET /threads/:threadId/delete', who: 'paired' },
  checkFolder: { http: 'GET /threads/:threadId/folder', who: 'paired', bare: true },
  moveThread: { http: 'POST /threads/:threadId/move', who: 'paired' },
  deleteThread: { http: 'DELETE /threads/:threadId', who: 'paired' },
  rewind: { http: 'POST /threads/:threadId/rewind', who: 'paired' },
  listOpenings: { http: 'GET /threads/:threadId/openings', who: 'paired' },
  forkThread: { http: 'POST /threads/:threadId/fork', who: 'paired', repeatable: 'byId' },
  warmThread: { http: 'POST /threads/:threadId/warm', who: 'paired', passive: true },
  listTurns: { http: 'GET /threads/:threadId/turns', who: 'paired' },
  listItems: { http: 'GET /threads/:threadId/items', who: 'paired' },
  getItem: { http: 'GET /threads/:threadId/items/:itemId', who: 'paired' },
  getTask: { http: 'GET /threads/:threadId/tasks/:taskId', who: 'paired' },

  listSessions: { http: 'GET /sessions', who: 'paired' },
  startImport: { http: 'POST /imports', who: 'paired' },
  getImport: { http: 'GET /imports/:importId', who: 'paired' },
  cancelImport: { http: 'DELETE /imports/:importId', who: 'paired' },
  catchUp: { http: 'POST /threads/:threadId/catch-up', who: 'paired', passive: true },
  getResumeCommand: { http: 'GET /threads/:threadId/resume-command', who: 'paired' },

  sendMessage: { http: 'POST /threads/:threadId/messages', who: 'paired', repeatable: 'byId' },
  updateMessage: { http: 'PATCH /threads/:threadId/messages/:messageId', who: 'paired', repeatable: true },
  withdrawMessage: { http: 'DELETE /threads/:threadId/messages/:messageId', who: 'paired', repeatable: true },
  restoreMessage: { http: 'POST /threads/:threadId/messages/:messageId/restore', who: 'paired' },
  sendMessageNow: { http: 'POST /threads/:threadId/messages/:messageId/send', who: 'paired' },
  resumeQueue: { http: 'POST /threads/:threadId/queue/resume', who: 'paired' },
  uploadAttachment: { http: 'POST /threads/:threadId/attachments', who: 'paired', bytesIn: true, repeatable: true },
  getAttachment: { http: 'GET /threads/:threadId/attachments/:attachmentId', who: 'paired', bytesOut: true },
  getPicture: { http: 'GET /threads/:threadId/picture', who: 'paired', bytesOut: true },

  listSavedPrompts: { http: 'GET /prompts', who: 'paired' },
  listRecentPrompts: { http: 'GET /prompts/recent', who: 'paired' },

  getThreadTools: { http: 'GET /threads/:threadId/tools', who: 'paired' },
  reconnectMcpServer: { http: 'POST /threads/:threadId/tools/reconnect', who: 'paired', repeatable: true },
  startMcpSignIn: { http: 'POST /threads/:threadId/tools/sign-in', who: 'paired', repeatable: true },
  finishMcpSignIn: { http: 'POST /threads/:threadId/tools/sign-in/finish', who: 'paired' },
  restartAgent: { http: 'POST /threads/:threadId/restart', who: 'paired' },

  askQuestion: { http: 'POST /threads/:threadId/questions', who: 'paired' },
  draftText: { http: 'POST /threads/:threadId/drafts', who: 'paired' },
  cancelQuestion: { http: 'DELETE /threads/:threadId/questions/:questionId', who: 'paired', repeatable: true },

  // This is not relayed: the daemon that the device reaches serves the preview, wherever the thread is.
  openPreview: { http: 'POST /threads/:threadId/preview', who: 'paired', notRelayed: true, passive: true },

  search: { http: 'GET /search', who: 'paired' },
  getTerminal: { http: 'GET /threads/:threadId/terminal', who: 'paired' },
  openTerminal: { http: 'POST /threads/:threadId/terminal', who: 'paired', repeatable: true },
  closeTerminal: { http: 'DELETE /threads/:threadId/terminal', who: 'paired', repeatable: true },

  getDevServer: { http: 'GET /threads/:threadId/dev-server', who: 'paired' },
  startDevServer: { http: 'POST /threads/:threadId/dev-server', who: 'paired' },
  stopDevServer: { http: 'DELETE /threads/:threadId/dev-server', who: 'paired', repeatable: true },
  updateTask: { http: 'PATCH /threads/:threadId/tasks/:taskId', who: 'paired', repeatable: true },

  previewStop: { http: 'GET /threads/:threadId/stop', who: 'paired' },
  stop: { http: 'POST /threads/:threadId/stop', who: 'paired', repeatable: true },
  stopTask: { http: 'POST /threads/:threadId/tasks/:taskId/stop', who: 'paired', repeatable: true },
  answerRequest: { http: 'POST /threads/:threadId/requests/:requestId', who: 'paired', repeatable: true },

  listNotifications: { http: 'GET /notifications', who: 'paired' },
  testNotification: { http: 'POST /notifications/test', who: 'paired' },
  getPushKey: { http: 'GET /push/key', who: 'paired' },
  // This is not relayed: another machine would not learn that the device was revoked, and would keep sending pushes.
  subscribePush: { http: 'POST /push/subscribe', who: 'paired', notRelayed: true, repeatable: true },
  unsubscribePush: { http: 'POST /push/unsubscribe', who: 'paired', repeatable: true },

  listSchedules: { http: 'GET /schedules', who: 'paired' },
  createSchedule: { http: 'POST /threads/:threadId/schedules', who: 'paired', repeatable: 'byId' },
  updateSchedule: { http: 'PATCH /threads/:threadId/schedules/:scheduleId', who: 'paired', repeatable: true },
  deleteSchedule: { http: 'DELETE /threads/:threadId/schedules/:scheduleId', who: 'paired' },
  carryOn: { http: 'POST /threads/:threadId/carry-on', who: 'paired' },

  getLimits: { http: 'GET /threads/:threadId/limits', who: 'paired' },
  setLimits: { http: 'PATCH /threads/:threadId/limits', who: 'paired', repeatable: true },
  goOn: { http: 'POST /threads/:threadId/go-on', who: 'paired' },

  getProjectCheck: { http: 'GET /project-check', who: 'paired' },
  listTriggers: { http: 'GET /triggers', who: 'paired' },
  createTrigger: { http: 'POST /threads/:threadId/triggers', who: 'paired', repeatable: 'byId' },
  postToTrigger: {
    http: 'POST /threads/:threadId/triggers/:taskId/:secret',
    who: 'anyone',
    bytesIn: true,
    repeatable: true,
  },

  getCost: { http: 'GET /threads/:threadId/cost', who: 'paired' },
  getUsage: { http: 'GET /usage', who: 'paired' },

  callTool: { http: 'POST /tools/:name', who: 'paired' },

  getFile: { http: 'GET /threads/:threadId/file', who: 'paired' },
  saveFile: { http: 'POST /threads/:threadId/file', who: 'paired', repeatable: true },
  getFileBytes: { http: 'GET /threads/:threadId/file/bytes', who: 'paired', bytesOut: true },
  listFiles: { http: 'GET /threads/:threadId/files', who: 'paired' },
  searchFiles: { http: 'GET /threads/:threadId/files/search', who: 'paired' },
  locateFiles: { http: 'POST /threads/:threadId/files/locate', who: 'paired', passive: true },

  getRepository: { http: 'GET /repository', who: 'paired' },
  getSetup: { http: 'GET /threads/:threadId/setup', who: 'paired' },
  runSetup: { http: 'POST /threads/:threadId/setup', who: 'paired' },
  getReadiness: { http: 'GET /threads/:threadId/readiness', who: 'paired' },
  copyIgnoredFiles: { http: 'POST /threads/:threadId/ignored-files', who: 'paired' },
  listWorktrees: { http: 'GET /worktrees', who: 'paired' },
  removeWorktree: { http: 'POST /worktrees/remove', who: 'paired' },
  getDiff: { http: 'GET /threads/:threadId/diff', who: 'paired' },
  getDiffVersion: { http: 'GET /threads/:threadId/diff/version', who: 'paired' },
  getPatch: { http: 'GET /threads/:threadId/patch', who: 'paired' },
  getPatches: { http: 'POST /threads/:threadId/patches', who: 'paired', passive: true },
  getBlob: { http: 'GET /threads/:threadId/blobs/:blobId', who: 'paired', bytesOut: true },
  markViewed: { http: 'POST /threads/:threadId/viewed', who: 'paired', repeatable: true },
  discard: { http: 'POST /threads/:threadId/discard', who: 'paired' },
  previewRewind: { http: 'GET /threads/:threadId/rewind', who: 'paired' },
  listRewinds: { http: 'GET /threads/:threadId/rewinds', who: 'paired' },
  previewUndo: { http: 'GET /threads/:threadId/rewind/undo', who: 'paired' },
  undoRewind: { http: 'POST /threads/:threadId/rewind/undo', who: 'paired' },
  getBranchStatus: { http: 'GET /threads/:threadId/branch', who: 'paired' },
  updateFromBase: { http: 'POST /threads/:threadId/branch/update', who: 'paired', repeatable: 'byId' },
  merge: { http: 'POST /threads/:threadId/merge', who: 'paired', repeatable: 'byId' },
  getMerge: { http: 'GET /threads/:threadId/merge', who: 'paired' },
  cancelMerge: { http: 'DELETE /threads/:threadId/merge', who: 'paired', repeatable: true },
  commit: { http: 'POST /threads/:threadId/commit', who: 'paired' },
  push: { http: 'POST /threads/:threadId/push', who: 'paired', repeatable: true },
  createPullRequest: { http: 'POST /threads/:threadId/pull-request', who: 'paired' },
  refreshPullRequest: { http: 'POST /threads/:threadId/pull-request/refresh', who: 'paired', passive: true },
  getPullRequest: { http: 'GET /threads/:threadId/pull-request', who: 'paired' },
  sendPullRequestFeedback: { http: 'POST /threads/:threadId/pull-request/send', who: 'paired', repeatable: 'byId' },
  keepGreen: { http: 'POST /threads/:threadId/pull-request/keep-green', who: 'paired' },
  mergePullRequest: { http: 'POST /threads/:threadId/pull-request/merge', who: 'paired', repeatable: true },
  getIssue: { http: 'GET /issue', who: 'paired' },
} as const satisfies Record<string, Route>;

export type CallName = keyof typeof ROUTES;

export const KEY_HEADER = 'idempotency-key';
/** A daemon sets this header on a request that it relays. The value is its own name for the receiving machine. */
export const MACHINE_HEADER = 'afterturn-machine';
/** A daemon sets this header when it relays for a paired device, which must not get the owner's rights over there. */
export const PAIRED_HEADER = 'afterturn-paired';

type ParamsIn<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsIn<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;
export type PathParams<Name extends CallName> = Record<ParamsIn<(typeof ROUTES)[Name]['http']>, string>;

export function routeOf(name: CallName): Route & { method: Method; path: string; inputIn: 'query' | 'body' } {
  const route: Route = ROUTES[name];
  const [method, path] = route.http.split(' ') as [Method, string];
  const inQuery = method === 'GET' || method === 'DELETE' || route.bytesIn;
  return { ...route, method, path, inputIn: inQuery ? 'query' : 'body' };
}

/** Whether the call changes something, so that it must be neither repeated nor silently dropped. */
export function isAction(name: CallName): boolean {
  const { method, passive } = routeOf(name);
  return method !== 'GET' && !passive;
}

/** Whether a caller who has a token may make the call. */
export function mayCall({ paired }: { paired?: boolean }, name: CallName): boolean {
  return !paired || ROUTES[name].who !== 'owner';
}
