import type { Finding } from './agents.ts';

const HTTP_STATUS = {
  invalid_input: 400,
  folder_missing: 400,
  unknown_agent: 400,
  unsupported: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  session_busy: 409,
  folder_untrusted: 409,
  mode_required: 409,
  already_closed: 409,
  interrupted: 409,
  setup_unapproved: 409,
  command_unapproved: 409,
  git_off: 409,
  git_failed: 409,
  files_changed: 409,
  too_large: 413,
  queue_full: 429,
  internal: 500,
  bad_config: 500,
  bad_store: 500,
  agent_unavailable: 502,
  machine_unavailable: 502,
  daemon_unavailable: 503,
  disk_full: 507,
} as const;

export type ErrorCode = keyof typeof HTTP_STATUS;
export const ERROR_CODES = Object.keys(HTTP_STATUS) as ErrorCode[];

const RETRYABLE: readonly ErrorCode[] = ['session_busy', 'queue_full', 'daemon_unavailable', 'disk_full'];

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  retryable: boolean;
  findings?: Finding[];
  fields?: string[];
  versions?: FileVersions;
}

/** The two versions of a file whose save was refused. `current` is null if the file has been deleted. */
export interface FileVersions {
  yours: { text: string; version: string | null };
  current: { text: string; version: string } | null;
}

/** An expected failure, whose message names the cause and the next step. The daemon and its clients both use it. */
export class AfterturnError extends Error {
  readonly code: ErrorCode;
  /** With `folder_untrusted`: what the folder carries. With `setup_unapproved` and `command_unapproved`: the command. */
  readonly findings?: Finding[];
  /** The fields of the input that are wrong, by their names in the API. */
  readonly fields?: string[];

  constructor(code: ErrorCode, message: string, findings?: Finding[], fields?: string[]) {
    super(message);
    this.name = 'AfterturnError';
    this.code = code;
    this.findings = findings;
    this.fields = fields;
  }

  get retryable(): boolean {
    return RETRYABLE.includes(this.code);
  }

  get httpStatus(): number {
    return HTTP_STATUS[this.code];
  }

  toJSON(): ErrorBody {
    const { code, message, retryable, findings, fields } = this;
    return { code, message, retryable, findings, fields };
  }
}

/** A save that was refused, because the file changed meanwhile. */
export class ConflictError extends AfterturnError {
  readonly versions: FileVersions;

  constructor(message: string, versions: FileVersions) {
    super('files_changed', message);
    this.versions = versions;
  }

  override toJSON(): ErrorBody {
    return { ...super.toJSON(), versions: this.versions };
  }
}

/** The error for an action that is refused because work done in the agent's terminal could not be imported. */
export const importFailed = (problem: string) =>
  new AfterturnError('agent_unavailable', `${problem} Try again, or fork the thread to go on without it.`);

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is AfterturnError {
  return error instanceof AfterturnError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
