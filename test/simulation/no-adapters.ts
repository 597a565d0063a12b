// Stands in for the registry of adapters: a simulated agent has none, and so no spare process.
export const ADAPTERS = new Map();
