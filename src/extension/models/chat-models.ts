/** A server's model list has no standard field for the modality, so the name decides. */
const NON_CHAT_WORDS =
  'embed(ding)?s?|embeddinggemma|rerank(er)?|bge|minilm|moderation|whisper|tts|transcribe|speech|audio|realtime|' +
  'image|imagen|dall-e|flux|stable-diffusion|sdxl|sora|veo|lyria|babbage-002|davinci-002';
const NON_CHAT_NAME = new RegExp(`(?<![a-z])(${NON_CHAT_WORDS})(?![a-z])`, 'i');

/** False for speech, image, video, embedding and moderation models. */
export function isChatModel(name: string): boolean {
  return !NON_CHAT_NAME.test(name.slice(name.lastIndexOf('/') + 1));
}
