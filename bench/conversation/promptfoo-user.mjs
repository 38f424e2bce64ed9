// Stands in for `promptfoo:simulated-user`, whose messages come only from promptfoo's own service.
// It makes the same two calls a turn, both to the provider under test.
export default class LocalSimulatedUser {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return 'local-simulated-user';
  }

  async callApi(prompt, context) {
    const texts = [];
    for (let index = 0; index < 2 * this.config.maxTurns; index++) {
      const history = texts.map((content, position) => ({
        role: position % 2 === index % 2 ? 'assistant' : 'user',
        content,
      }));
      const system = { role: 'system', content: index % 2 ? prompt : this.config.instructions };
      const response = await context.originalProvider.callApi(
        JSON.stringify([system, ...history]),
        context,
      );
      if (response.error) return response;
      texts.push(response.output);
    }
    return { output: texts.join('\n---\n') };
  }
}
