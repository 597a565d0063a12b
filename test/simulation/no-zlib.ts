// Stands in for `node:zlib`, which would take a tenth of the time and has no part in any race.
export const deflateRawSync = (text: string) => Buffer.from(text);

export const inflateRawSync = ({ buffer, byteOffset, byteLength }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, byteLength);
