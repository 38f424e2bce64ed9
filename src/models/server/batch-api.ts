import type { Batch } from 'openai/resources/batches';
import type { Request } from '../model.ts';
import type { RequestFields } from './capabilities.ts';
import type { Connection } from './connection.ts';
import { createChatBody } from './server-model.ts';

const PATH = '/v1/chat/completions';
const METADATA_KEY = 'persona_lab';
/** Our clock and the server's may differ. */
const CLOCK_SKEW_SECONDS = 24 * 3600;

/** OpenAI's limits on one batch. */
export const BATCH_LIMITS = { calls: 50_000, bytes: 200_000_000 };

/** A line of a batch's output file or error file. */
export interface BatchResult {
  custom_id: string;
  response?: { status_code: number; body: unknown } | null;
  error?: unknown;
}

export function formatBatchLine(
  id: number,
  fields: RequestFields,
  messages: Request['messages'],
): Buffer<ArrayBuffer> {
  const line = {
    custom_id: String(id),
    method: 'POST',
    url: PATH,
    body: createChatBody(fields, messages),
  };
  return Buffer.from(`${JSON.stringify(line)}\n`);
}

export function hasEnded({ status }: Batch): boolean {
  return ['completed', 'failed', 'expired', 'cancelled'].includes(status);
}

/** Each method tries once, and fails only with a ModelError. */
export class BatchApi {
  readonly connection: Connection;
  private readonly signal: AbortSignal;

  constructor(connection: Connection, signal: AbortSignal) {
    this.connection = connection;
    this.signal = signal;
  }

  /** Gives the file's id. */
  async upload(name: string, lines: Blob): Promise<string> {
    const form = new FormData();
    form.set('purpose', 'batch');
    form.set('file', lines, `${name}.jsonl`);
    const encoded = new Response(form);
    const { body } = await this.connection.json<{ id: string }>(
      { url: '/files', headers: Object.fromEntries(encoded.headers), body: await encoded.bytes() },
      this.signal,
    );
    return body.id;
  }

  async create(fileId: string, key: string): Promise<Batch> {
    const order = {
      input_file_id: fileId,
      endpoint: PATH,
      completion_window: '24h',
      metadata: { [METADATA_KEY]: key },
    } as const;
    const { body } = await this.connection.json<Batch>(
      { url: '/batches', body: order },
      this.signal,
    );
    return body;
  }

  retrieve(id: string): Promise<Batch> {
    return this.connection.get(`/batches/${encodeURIComponent(id)}`, this.signal);
  }

  /** The batch that was made from a file, if any was. The server lists the newest first. */
  async find(fileId: string, notBefore: Date): Promise<Batch | undefined> {
    for (let after = ''; ;) {
      const page = await this.connection.get<{ data: Batch[]; has_more?: boolean }>(
        `/batches?limit=100${after}`,
        this.signal,
      );
      const found = page.data.find((batch) => batch.input_file_id === fileId);
      const oldest = page.data.at(-1);
      if (found || !oldest || !page.has_more) return found;
      if (oldest.created_at < notBefore.getTime() / 1000 - CLOCK_SKEW_SECONDS) return undefined;
      after = `&after=${encodeURIComponent(oldest.id)}`;
    }
  }

  /** Streams a file of results, which can be far larger than memory. */
  async readResults(fileId: string, visit: (result: BatchResult) => void): Promise<void> {
    const decoder = new TextDecoder();
    let rest = '';
    const visitLine = (line: string): void => {
      if (line.trim()) visit(this.connection.parse(line) as BatchResult);
    };
    await this.connection.receive(
      { url: `/files/${encodeURIComponent(fileId)}/content`, headers: { accept: '*/*' } },
      this.signal,
      (chunk) => {
        const lines = decoder.decode(chunk, { stream: true }).split('\n');
        lines[0] = rest + lines[0];
        rest = lines.pop()!;
        lines.forEach(visitLine);
      },
    );
    visitLine(rest);
  }
}
