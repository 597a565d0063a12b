import path from 'node:path';
import { streamToCrowd } from '../crowd.ts';

export async function measure() {
  const light = {
    adapter: 'acp',
    command: process.execPath,
    args: [path.resolve(import.meta.dirname, '../light-agent.js')],
  };
  const figure = await streamToCrowd({ defaultAgent: 'light', agents: { light } });
  return [
    figure('50 threads with light stand-in agents: CPU', 'cores', 'cores'),
    figure('The same: CPU of the stand-ins, model and clients', 'restCores', 'cores'),
    figure('The same: lag, p99', 'lagMs', 'ms', { times: 10 }),
  ];
}
