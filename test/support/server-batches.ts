import { createApiError } from './server.ts';

/**
 * Gives a test server OpenAI's Batch API. Batches wait until `finish()`.
 * `fault(request)` may replace a response, after the request has had its effect.
 */
export function serveBatches(server) {
  const files = new Map();
  const api = { batches: [], fault: undefined, finish, linesOf };
  const storeFile = (text) => [...files.set(`file-${files.size}`, text).keys()].at(-1);

  function linesOf(batch) {
    return files
      .get(batch.input_file_id)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  /** `fail(line, index)` gives the result of `createApiError` for a request, or 'expired' to leave it undone. */
  function finish({ fail = () => undefined, status = 'completed' } = {}) {
    for (const batch of api.batches.filter((one) => one.status === 'in_progress')) {
      const [output, errors] = [[], []];
      linesOf(batch).forEach((line, index) => {
        const result = fail(line, index) || server.complete(line.body);
        const { status: code = 200, body } = result;
        const outcome =
          result === 'expired'
            ? { response: null, error: { code: 'batch_expired', message: 'Not run in time.' } }
            : { response: { status_code: code, body }, error: null };
        const file = outcome.response?.status_code === 200 ? output : errors;
        file.unshift(`${JSON.stringify({ custom_id: line.custom_id, ...outcome })}\n`);
      });
      batch.status = status;
      batch.completed_at = Math.floor(Date.now() / 1000);
      batch.output_file_id = output.length > 0 ? storeFile(output.join('')) : null;
      batch.error_file_id = errors.length > 0 ? storeFile(errors.join('')) : null;
    }
  }

  async function handleRequest({ method, path, headers, text }) {
    const [, , resource, id] = new URL(path, server.origin).pathname.split('/');
    if (resource === 'files' && method === 'POST') {
      const form = await new Response(text, { headers }).formData();
      return { body: { id: storeFile(await form.get('file').text()) } };
    }
    if (resource === 'files') return files.has(id) ? { body: files.get(id) } : undefined;
    if (method === 'POST') {
      const created_at = Math.floor(Date.now() / 1000);
      const id = `batch-${api.batches.length}`;
      api.batches.push({ ...JSON.parse(text), id, created_at, status: 'in_progress' });
      return { body: api.batches.at(-1) };
    }
    if (!id) return { body: { data: api.batches.toReversed(), has_more: false } };
    const batch = api.batches.find((one) => one.id === id);
    return batch ? { body: batch } : createApiError(404, `No batch found with id '${id}'.`);
  }

  server.options.route = async (request) => {
    const result = await handleRequest(request);
    return api.fault?.(request) || result;
  };
  return api;
}
