#!/usr/bin/env node
import { serve } from './commands/serve.ts';

const port = process.argv[process.argv.indexOf('--port') + 1];
await serve({ port: process.argv.includes('--port') ? Number(port) : undefined });
