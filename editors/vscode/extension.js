// Starts `flatlang lsp`, which does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = (context) => {
  const server = { command: workspace.getConfiguration("flatlang").get("path"), args: ["lsp"] };
  const fileEvents = workspace.createFileSystemWatcher("**/*.flat");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient("flatlang", server, {
    documentSelector: [{ language: "flatlang" }],
    synchronize: { fileEvents },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
