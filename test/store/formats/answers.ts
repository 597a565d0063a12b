/** What the trusted folder holds. */
export const HOOKS = {
  '.claude/settings.json': JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } }),
};

/** All that a client can read of the store. */
export async function answersOf(client) {
  const { threads: listed } = await client.call('listThreads');
  const threads = {};
  for (const summary of listed) {
    const threadId = summary.id;
    const thread = await client.call('getThread', { threadId });
    const transcripts = await Promise.all(
      thread.tasks.map(({ id }) => client.call('listItems', { threadId, taskId: id })),
    );
    threads[thread.title] = { summary, thread, transcripts };
  }
  const { hits } = await client.call('search', { q: 'heron' });
  return {
    threads,
    hits,
    ...(await client.call('listSchedules', {})),
    ...(await client.call('listNotifications', {})),
  };
}
