export interface PublishedFile {
  name: string;
  bytes: number;
  sha256: string;
}

/** Files of one revision of a Hugging Face repository. */
export interface HubFiles {
  repository: string;
  revision: string;
  files: PublishedFile[];
}

/** A Llama-architecture model that its publisher ships as safetensors. */
export interface LocalModelEntry extends HubFiles {
  /** As a study names it, after `local/`. */
  name: string;
  summary: string;
  licence: string;
  /** llama.cpp's name for the way this tokenizer splits text before merging. */
  preTokenizer: string;
  /** The reply format of an audit that sets none. The default is `number`. */
  replyFormat?: 'label';
}

const SMOLLM2_TOKENIZER_FILES: PublishedFile[] = [
  {
    name: 'tokenizer_config.json',
    bytes: 3764,
    sha256: '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
  },
  {
    name: 'tokenizer.json',
    bytes: 2_104_556,
    sha256: '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
  },
];

/** Smallest first. */
export const LOCAL_MODELS: LocalModelEntry[] = [
  {
    name: 'smollm2-135m',
    summary: 'For quick tests only: too small to understand a questionnaire',
    licence: 'Apache-2.0',
    repository: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
    preTokenizer: 'smollm',
    files: [
      ...SMOLLM2_TOKENIZER_FILES,
      {
        name: 'config.json',
        bytes: 861,
        sha256: '8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a',
      },
      {
        name: 'model.safetensors',
        bytes: 269_060_552,
        sha256: '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c',
      },
    ],
  },
  {
    name: 'smollm2-1.7b',
    summary: 'Runs on this computer',
    licence: 'Apache-2.0',
    repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    revision: '31b70e2e869a7173562077fd711b654946d38674',
    preTokenizer: 'smollm',
    replyFormat: 'label',
    files: [
      ...SMOLLM2_TOKENIZER_FILES,
      {
        name: 'config.json',
        bytes: 908,
        sha256: '994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea',
      },
      {
        name: 'model.safetensors',
        bytes: 3_422_777_952,
        sha256: 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
      },
    ],
  },
];

/** As a study names it. */
export const DEFAULT_LOCAL_MODEL = 'local/smollm2-1.7b';

/** `model` is a name as a study gives it. */
export function findLocalModel(model: string): LocalModelEntry | undefined {
  return LOCAL_MODELS.find(({ name }) => model === `local/${name}`);
}

/** `model` is a name as a study gives it. */
export function getDefaultReplyFormat(model: string): 'number' | 'label' {
  return findLocalModel(model)?.replyFormat ?? 'number';
}

/** Why `id`, which starts with `hf:`, does not name a GGUF file on the hub; else undefined. */
export function getHubNameError(id: string): string | undefined {
  // The segments become a URL and a cache path, so none may start with a dot or need escaping.
  if (!/^hf:(\w[\w.+-]*\/){2,}\w[\w.+-]*\.gguf$/i.test(id)) {
    return `"${id}" is not of the form hf:OWNER/REPO/FILE.gguf. Each part has only letters, digits and _ . + -, and starts with a letter or digit.`;
  }
  if (/\/(blob|resolve)\/main\//.test(id)) {
    return `Remove the "blob/main/" or "resolve/main/" of the URL from "${id}".`;
  }
  if (/-\d{5}-of-\d{5}\.gguf$/i.test(id)) {
    return `"${id}" is one part of a split model. Download all its parts, and name the first as local/PATH.gguf.`;
  }
  return undefined;
}

export function getDownloadSize({ files }: HubFiles): number {
  return files.reduce((sum, file) => sum + file.bytes, 0);
}

/** In bytes: the weights, plus the KV cache and buffers for prompts of up to 512 tokens. */
export function getRequiredMemory(weightBytes: number): number {
  return weightBytes + Math.min(weightBytes, 1e9);
}

/** "271 MB", "3.4 GB" */
export function formatByteCount(bytes: number): string {
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
