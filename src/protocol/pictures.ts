/** A blob URL has the origin of its page, so types that can run scripts (SVG, HTML) are never shown as pictures. */
export function isPicture(mediaType: string): boolean {
  return /^image\/(png|jpeg|gif|webp|avif)$/.test(mediaType);
}

/** Returns the media type if the file's extension is that of a picture. */
export function pictureTypeOf(path: string): string | undefined {
  const mediaType = `image/${/\.(\w+)$/.exec(path)?.[1]?.toLowerCase().replace('jpg', 'jpeg')}`;
  return isPicture(mediaType) ? mediaType : undefined;
}
