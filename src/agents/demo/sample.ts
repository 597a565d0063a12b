export const DEMO = { title: 'Scripted demo', messages: [] as string[] };

export async function createSample(_folder: string): Promise<void> {
  throw new Error('The demo is not built yet');
}
