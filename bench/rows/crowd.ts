import { streamToCrowd } from '../crowd.ts';

export async function measure() {
  const figure = await streamToCrowd();
  return [
    figure('50 threads at 50 deltas/s to 10 clients: CPU', 'cores', 'cores', { most: 1 }),
    figure('The same: CPU of the agents, model and clients', 'restCores', 'cores'),
    figure('The same: lag, p99', 'lagMs', 'ms', { times: 10 }),
  ];
}
