// Starts `rulegen lsp` when a rule file is first opened.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("rulegen").get("path");
  const options = { documentSelector: [{ language: "rulegen" }] };
  client = new LanguageClient("rulegen", "rulegen", { command, args: ["lsp"] }, options);
  return client.start();
};

exports.deactivate = () => client?.stop();
