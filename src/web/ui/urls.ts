/** Invisible characters are excluded, so that a link leads to exactly the URL that the user sees. */
const CHAR = /[^\s\p{C}\p{So}<>"'`\\|()[\]{}]/u.source;
/** Brackets are part of a URL only in pairs, and punctuation at its end is not part of it. */
const URL_PATTERN = new RegExp(
  String.raw`\b(https?://(?=[\p{L}\p{N}[])(?:${CHAR}|\(${CHAR}*\)|\[${CHAR}*\])+)(?<![.,;:!?*…”’。，])`,
  'iu',
);

/** Splits `text` into parts. The parts at odd indexes are URLs. */
export const splitAtUrls = (text: string) => text.split(URL_PATTERN);
