/** Inherited by every descendant, so it still tells whose a process is after it left its group or lost its parent. */
export const OWNER_VARIABLE = 'AFTERTURN_OWNER';
