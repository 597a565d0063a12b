import type { AssistantMessage } from '@opencode-ai/sdk/v2/client';
import type { Usage } from '../../protocol/records.ts';

export const modelOf = ({ providerID, modelID }: AssistantMessage) => `${providerID}/${modelID}`;

/** A fork gives its messages new ids, so a model call is identified by its times and token counts. */
export function callOf(info: AssistantMessage): { call: string; usage: Usage } {
  const { input, output, reasoning, cache } = info.tokens;
  return {
    call: [info.time.created, info.time.completed, input, output].join('/'),
    usage: {
      inputTokens: input,
      outputTokens: output + reasoning,
      cacheReadTokens: cache.read,
      cacheWriteTokens: cache.write,
      costUsd: info.cost || undefined,
      model: modelOf(info),
    },
  };
}
