/** How long any one wait may take. It only bounds a failure, so it is far above what a busy machine needs. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);
