const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("kubeheft").get("command");
  const documentSelector = ["go", "python", "yaml", "helm"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("kubeheft", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
