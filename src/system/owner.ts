/** Inherited by every descendant, so it still tells whose a process is after it left its group or lost its parent. */
export const OWNER_VARIABLE = 'AFTERTURN_OWNER';
/** A background daemon's mark. It is in no tree, even while the command that started it still lives in one. */
export const NO_OWNER = 'none/daemon';
