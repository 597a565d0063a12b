import type { History } from '../../client/history.ts';
import type { Task, Thread } from '../../protocol/records.ts';
import { hasTranscript } from '../../protocol/task-kinds.ts';
import { jsonOf } from '../text/output.ts';

/** Streams a thread as one JSON document with one record per line. Each turn contains its items and its tasks. */
export async function* asJson(thread: Thread, history: History): AsyncGenerator<string> {
  const { turns, hasEarlierTurns, tasks, cursor, ...head } = thread;

  async function* items(...source: Parameters<History['wholeItems']>) {
    yield '"items":[';
    let separator = '\n';
    for await (const item of history.wholeItems(...source)) {
      yield separator + jsonOf(item);
      separator = ',\n';
    }
    yield ']';
  }

  async function* taskList(list: Task[]) {
    yield '"tasks":[';
    for (const [index, task] of list.entries()) {
      const whole = await history.wholeTask(task);
      yield `${index ? ',' : ''}\n`;
      if (hasTranscript(task.kind)) {
        yield opened(whole);
        yield* items({ taskId: task.id });
        yield '}';
      } else yield jsonOf(whole);
    }
    yield ']';
  }

  yield `${opened(head)}"turns":[`;
  let separator = '\n';
  for await (const { items: newest, hasEarlierItems, tasks: begun, ...turn } of history.turns()) {
    yield separator + opened(turn);
    yield* items({ turnId: turn.id }, { items: newest, hasEarlierItems });
    yield ',';
    yield* taskList(begun);
    yield '}';
    separator = ',\n';
  }
  yield '],';
  yield* taskList(tasks.filter(({ turnId }) => !turnId));
  yield '}\n';
}

/** Serializes an object without its closing brace, so that more fields can follow. */
function opened(record: object): string {
  return `${jsonOf(record).slice(0, -1)},`;
}
