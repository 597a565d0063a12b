// Stands in for the `tailscale` command. It was written from Tailscale's source (cmd/tailscale/cli/serve_v2.go and
// status.go, ipn/serve.go, ipn/ipnlocal/serve.go), and was not compared with a real one. Its state is in ~/tailnet.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import tls from 'node:tls';

const inside = (name) => path.join(process.env.HOME, 'tailnet', name);
const read = (name) => JSON.parse(fs.readFileSync(inside(name), 'utf8'));
const args = process.argv.slice(2);
const { name, backend, https, trouble, config } = read('state.json');
fs.appendFileSync(inside('calls'), `${args.join(' ')}\n`);

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** A foreground setting lasts as long as its command's connection to tailscaled, which is its listener here. */
async function foreground() {
  const sessions = {};
  for (const file of fs.readdirSync(inside('sessions'))) {
    const session = read(`sessions/${file}`);
    const isAlive = await new Promise((resolve) => {
      const socket = net.connect(inside(`${file}.sock`), () => resolve(!!socket.end()));
      socket.on('error', () => resolve(false));
    });
    if (isAlive) sessions[file] = session;
  }
  return sessions;
}

async function serve(port, target) {
  if (!https || trouble === 'consent') {
    console.log('\nServe is not enabled on your tailnet.\nTo enable, visit:\n');
    console.log('         https://login.tailscale.com/f/serve?node=n1\n');
    return setInterval(() => {}, 1000);
  }
  if ([config, ...Object.values(await foreground())].some(({ TCP }) => TCP?.[port]))
    fail(`sending serve config: updating config: listener already exists for port ${port}`);
  if (trouble === 'denied') {
    const sudo = `Use 'sudo tailscale ${args.join(' ')}'.\nTo not require root, use 'sudo tailscale set --operator=$USER' once.`;
    fail(`sending serve config: Access denied: serve config denied\n\n${sudo}`);
  }
  // Like Serve, it ends TLS and passes the Host header on. A socket file stands for the port on the tailnet.
  const keys = { cert: fs.readFileSync(inside('cert.pem')), key: fs.readFileSync(inside('key.pem')) };
  const proxy = tls.createServer(keys, (socket) => {
    const upstream = net.connect(Number(new URL(target).port), '127.0.0.1');
    socket.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => socket.destroy()).pipe(socket);
  });
  proxy.listen(inside(`${process.pid}.sock`), () => {
    const Web = { [`${name}:${port}`]: { Handlers: { '/': { Proxy: target } } } };
    fs.writeFileSync(inside('new'), JSON.stringify({ TCP: { [port]: { HTTPS: true } }, Web }));
    fs.renameSync(inside('new'), inside(`sessions/${process.pid}`));
    console.log(
      `Available within your tailnet:\n\nhttps://${name}:${port}/\n|-- proxy ${target}\n\nPress Ctrl+C to exit.`,
    );
  });
}

if (trouble === 'no daemon')
  fail("failed to connect to local tailscaled; it doesn't appear to be running (sudo systemctl start tailscaled ?)");
const served = /^serve --https=(\d+) (http:\/\/127\.0\.0\.1:\d+)$/.exec(args.join(' '));
if (served) await serve(served[1], served[2]);
else if (args.join(' ') === 'serve status --json')
  console.log(JSON.stringify({ ...config, Foreground: await foreground() }));
else if (args[0] === 'status' && args.includes('--json'))
  console.log(
    JSON.stringify({ BackendState: backend, Self: { DNSName: `${name}.` }, CertDomains: https ? [name] : null }),
  );
else fail(`The stand-in does not know: ${args.join(' ')}`);
