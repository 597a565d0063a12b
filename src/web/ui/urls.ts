/** Nothing invisible, so that a link leads to exactly what it reads. */
const CHAR = /[^\s\p{C}\p{So}<>"'`\\|()[\]{}]/u.source;
/** Brackets belong to an address only in pairs, and the punctuation after it does not. */
const URL_PATTERN = new RegExp(
  String.raw`\b(https?://(?=[\p{L}\p{N}[])(?:${CHAR}|\(${CHAR}*\)|\[${CHAR}*\])+)(?<![.,;:!?*…”’。，])`,
  'iu',
);

/** `text` in parts, of which every second is a web address. */
export const splitAtUrls = (text: string) => text.split(URL_PATTERN);
