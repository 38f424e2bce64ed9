/* global require, exports, process */
/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads extensions as CommonJS. */
const { connect } = require('node:net');
const { createInterface } = require('node:readline');
const vscode = require('vscode');

exports.activate = () => {
  const socket = connect(Number(process.env.TEST_DRIVER_PORT), '127.0.0.1').setNoDelay();
  createInterface(socket)
    .on('error', () => {})
    .on('line', async (line) => {
      const { id, source, args } = JSON.parse(line);
      let reply;
      try {
        reply = JSON.stringify({ id, value: await eval(source)(vscode, ...args) });
      } catch (error) {
        reply = JSON.stringify({ id, error: String(error.stack ?? error) });
      }
      socket.write(`${reply}\n`);
    });
};
