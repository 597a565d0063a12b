/** Every descendant inherits this variable, so it names a process's owner even after the parent has exited. */
export const OWNER_VARIABLE = 'AFTERTURN_OWNER';
/** The mark of a background daemon. It keeps the daemon out of the process tree of the command that started it. */
export const NO_OWNER = 'none/daemon';
