// What the daemon can be asked. Every door leads to these same functions.

import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { CallName, PathParams } from '../../protocol/routes.ts';
import type { Caller } from '../access/access.ts';

export type Call<Name extends CallName> = (
  args: PathParams<Name> & Input<Name>,
  bytes: Uint8Array,
  caller?: Caller,
) => Output<Name> | Promise<Output<Name>>;
export type Calls = { [Name in CallName]: Call<Name> };
