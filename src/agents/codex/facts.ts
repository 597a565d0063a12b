export const CODEX = { name: 'codex', install: 'npm install -g @openai/codex', oldest: '0.177.0' };
