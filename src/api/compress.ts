import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';

/** Higher levels take longer than they save on any but the slowest network. */
const QUALITY = 3;

export function compress(body: Uint8Array): Promise<Buffer> {
  const params = { [constants.BROTLI_PARAM_QUALITY]: QUALITY, [constants.BROTLI_PARAM_SIZE_HINT]: body.length };
  return promisify(brotliCompress)(body, { params });
}
