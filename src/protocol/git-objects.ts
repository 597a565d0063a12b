// Apart from the schemas, so that reading these loads no validator.

export const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
/** The mode of an entry that names a commit of another repository. */
export const SUBMODULE = '160000';
