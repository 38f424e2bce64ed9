import type http from 'node:http';
import type { Fetch } from '../access.ts';

/**
 * `node:http` follows VS Code's proxy settings and NODE_USE_ENV_PROXY. The global `fetch` fails after
 * 300 s without headers, and a bundled `undici` ignores VS Code's proxy. Those two, `node-fetch` and
 * the `openai` SDK take 1.3 to 2 times the CPU time for a call.
 */
export const fetchOverHttp: Fetch = (url, { body, method, headers, signal }) =>
  new Promise((resolve, reject) => {
    // An `import` runs the module's lazy getters, which load all of undici.
    const client = process.getBuiltinModule(
      url.startsWith('https:') ? 'https' : 'http',
    ) as typeof http;
    client
      .request(url, { method, headers, signal }, (response) =>
        resolve({
          status: response.statusCode!,
          headers: { get: (name) => response.headers[name]?.toString() ?? null },
          body: response,
        }),
      )
      .on('error', reject)
      .end(body);
  });
