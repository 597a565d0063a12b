// Commits exactly the changes that a preview showed.
import type { Input } from '../../protocol/inputs.ts';
import { queueByKey } from '../../system/queue.ts';
import { commit, readyPosition } from '../../workspace/commit.ts';
import { loadPreview } from '../../workspace/commit-preview.ts';
import type { Repository } from '../../workspace/repository.ts';
import { previewCommit } from '../diffs/diffs.ts';
import type { Checkout } from '../workspace/checkout.ts';

/** One queue per git folder. Git keeps the message in one file there, so two commits at once could swap messages. */
const enqueue = queueByKey();

/** Without `previewId`, it commits what the diff lists at that moment. */
export function commitChanges(
  checkout: Checkout,
  repository: Repository,
  requireTrust: () => Promise<void>,
  { previewId, ...request }: Input<'commit'>,
) {
  return enqueue(repository.gitFolder, async () => {
    const { review } = await checkout.snapshots();
    const list = () => previewCommit(checkout);
    // Listing runs none of the repository's programs, so it need not wait for the trust check.
    const [shown, position] = await Promise.all([
      previewId ? loadPreview(review, previewId) : list(),
      readyPosition(repository),
      requireTrust(),
    ]);
    return commit(repository, { ...request, shown, position, list, scratch: review.folder });
  });
}
