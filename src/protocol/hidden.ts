const HIDDEN = /(?![\n\t])[\p{C}\p{Default_Ignorable_Code_Point}]/gu;

/** Removes the characters that a user would not see in someone else's text, but an agent would read. */
export const withoutHidden = (text: string) => text.replace(HIDDEN, '');
