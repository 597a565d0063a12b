// Tells whether a checkout has changed, at a fraction of the cost of a diff. It stores no file.
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { operationIn } from './commit-preview.ts';
import { git } from './git.ts';
import { type Shadow, statsOf, versionOf } from './shadow.ts';

/** Changes when a file, the index, a branch or a remote does. The shadow's index must be a copy of the user's. */
export async function checkoutVersion(review: Shadow): Promise<string> {
  const { repository } = review;
  const { root, gitFolder, commonFolder } = repository;
  const refs = ['rev-parse', 'HEAD', '--branches', '--remotes', '--symbolic-full-name', 'HEAD'];
  const [files, tips, ...own] = await Promise.all([
    review.differing().then((listed) => statsOf(root, listed)),
    git(refs, { cwd: root, allow: [128] }),
    ...[path.join(gitFolder, 'index'), path.join(commonFolder, 'config')].map((file) =>
      fs.stat(file).then(versionOf, () => ''),
    ),
  ]);
  const versions = [...files].map(([file, stats]) => [file, versionOf(stats)]);
  return createHash('sha256')
    .update(tips)
    .update(JSON.stringify([versions, own, operationIn(repository)]))
    .digest('hex');
}
