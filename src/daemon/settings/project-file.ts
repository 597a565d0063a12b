// Shows and changes a project's `.afterturn.json`.
import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { type CommandName, PROJECT_COMMANDS, PROJECT_FILE } from '../../protocol/project-commands.ts';
import { ProjectFile } from '../../protocol/project-file.ts';
import type { FileChange, ProjectFileView } from '../../protocol/settings-files.ts';
import { queueByKey } from '../../system/queue.ts';
import { projectSettings, readProjectFile } from '../../workspace/project-file.ts';
import { approve, isApproved, type Project, projectAt } from '../commands/approval.ts';
import type { Caller } from '../core/feature.ts';
import { Area, diskError } from '../files/area.ts';
import { replaceInCheckout } from '../files/replace.ts';
import { existingFolder } from '../folders/folders.ts';
import { changed, stale, versionOf } from './changes.ts';
import type { Parts } from './parts.ts';

const COMMAND_NAMES = Object.keys(PROJECT_COMMANDS) as CommandName[];
const inTurn = queueByKey();

export async function viewProjectFile(parts: Parts, cwd: string): Promise<ProjectFileView> {
  return view(parts, await projectAt(existingFolder(cwd)));
}

export async function changeProjectFile(parts: Parts, cwd: string, change: FileChange, caller?: Caller) {
  // The schema ignores a key that it does not know, but a mistyped one must not be added.
  const keys = Object.keys(ProjectFile.shape);
  const unknown = change.changes.find(({ path: [key], value }) => value !== null && !keys.includes(String(key)));
  if (unknown)
    throw new AfterturnError(
      'invalid_input',
      `${PROJECT_FILE} has no key "${unknown.path[0]}". Choose one of: ${keys.join(', ')}.`,
    );
  const project = await projectAt(existingFolder(cwd));
  return inTurn(project.root, async () => {
    await write(parts, project, change, caller);
    // Only a command that the owner gave in this call is approved, and never one that already stood in the file.
    for (const { path: keys, value } of caller?.paired ? [] : change.changes) {
      const name = COMMAND_NAMES.find((each) => each === keys[0]);
      if (name && typeof value === 'string')
        approve(parts.store, project, name, value, value).checkScripts?.(project.root);
    }
    return view(parts, project);
  });
}

async function view({ store }: Parts, project: Project): Promise<ProjectFileView> {
  const { values, problems, bytes } = await projectSettings(project.root);
  const unapproved = COMMAND_NAMES.filter((name) => {
    const command = values[name];
    return command?.trim() && !isApproved(store, project, name, command);
  });
  return { file: path.join(project.root, PROJECT_FILE), version: versionOf(bytes), values, problems, unapproved };
}

async function write(parts: Parts, { root }: Project, change: FileChange, caller?: Caller): Promise<void> {
  const file = path.join(root, PROJECT_FILE);
  // The file comes with the repository, so a link must not lead the write out of it.
  const area = new Area(root, root, [parts.paths.folder]);
  const place = area.resolve(PROJECT_FILE);
  const format = { schema: ProjectFile, code: 'invalid_input', kind: 'project' } as const;
  try {
    const editable = { ...format, file, blank: '', shown: (values: unknown) => values };
    const next = changed(editable, await readProjectFile(root), change, caller);
    if (!next) return;
    if (place.stats) accessSync(place.file, constants.W_OK);
    if (!(await replaceInCheckout(parts, area, place, next.bytes))) throw stale(file);
  } catch (error) {
    throw diskError(error, `${file} cannot be saved`);
  }
}
