// These constants are kept apart from the schemas, so that importing them does not load the validator.

export const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
/** Git's file mode for an entry that names a commit of another repository. */
export const SUBMODULE = '160000';
