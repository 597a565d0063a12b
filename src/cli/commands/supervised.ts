import { hasCode } from '../../protocol/errors.ts';
import { Inhibitor } from '../../system/inhibitor.ts';
import { fileLog } from '../../system/log.ts';
import { dataPaths } from '../../system/paths.ts';
import { note } from '../text/output.ts';
import { serve } from './serve.ts';

/**
 * What a service manager runs. It exits with 0 where trying again would do harm: a service that kept knocking while
 * another daemon ran would take over the moment that the user stopped that one.
 */
export async function supervised(): Promise<void> {
  await serve({}).catch((error: unknown) => {
    if (!hasCode(error, 'daemon_unavailable') && !hasCode(error, 'bad_config')) throw error;
    note(error.message);
    process.exit(0);
  });
  keepWslRunning();
}

/** WSL stops a distribution soon after the last `wsl.exe` has left it, whatever systemd still runs there. */
function keepWslRunning(): void {
  const name = process.env.WSL_DISTRO_NAME;
  if (!name) return;
  const log = fileLog(dataPaths().log, 'daemon');
  new Inhibitor('keep WSL running', [['wsl.exe', '--distribution', name, '--exec', 'cat']], log).hold();
}
