import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { injecting } from '../../src/daemon/preview/inject.ts';

test.each([
  '<!DOCTYPE html>\n<html lang="a>b"><head>\n^<script>é</script>',
  '\uFEFF<!-- <head> --><!doctype html>^<title>x</title>',
  '<!doctype html>^<header>x</header>',
  '^plain text',
  '<html>^<!-- never closed',
  '^',
])('the script goes ahead of the content of %j, wherever the chunks are cut', async (marked) => {
  const bytes = Buffer.from(marked.replace('^', ''));
  for (const chunks of [[bytes], [...bytes].map((byte) => Buffer.of(byte))])
    expect(String(await buffer(Readable.from(chunks).pipe(injecting('^'))))).toBe(marked);
});
