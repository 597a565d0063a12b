/** Where `shown` first differs from `wanted`, as JSON would carry them. A pattern in `wanted` stands for its matches. */
export function difference(shown, wanted): string | undefined {
  if (shown === wanted || (wanted instanceof RegExp && wanted.test(shown))) return undefined;
  const comparable = typeof shown === 'object' && typeof wanted === 'object' && shown?.length === wanted?.length;
  if (!comparable) return ` is ${brief(shown)}, not ${brief(wanted)}`;
  for (const key in wanted) {
    const inner = difference(shown[key], wanted[key]);
    if (inner) return `.${key}${inner}`;
  }
  for (const key in shown) if (!(key in wanted) && shown[key] !== undefined) return `.${key} is ${brief(shown[key])}`;
  return undefined;
}

export function brief(value): string {
  return String(JSON.stringify(value)).replaceAll(/\.{20,}/g, (dots) => `<${dots.length} dots>`);
}
