const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = [
  "plaintext", "markdown", "mdx", "quarto", "latex", "tex", "restructuredtext", "asciidoc", "org", "typst", "html",
  "git-commit", "mail",
];
const START_SETTINGS = ["path", "models", "threads"];

let client;
let starting = Promise.resolve();

function findServer(configured) {
  const name = process.platform === "win32" ? "hyperbole.exe" : "hyperbole";
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(os.homedir(), ".local", "bin")];
  const places = configured
    ? [configured.replace(/^~(?=[/\\])/, os.homedir())]
    : folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
  return places.find((place) => fs.existsSync(place) && fs.statSync(place).isFile());
}

async function explainMissing(configured) {
  const choice = await vscode.window.showErrorMessage(
    `Hyperbole's server was not found ${configured ? `at ${configured}` : "on the PATH"}. `
      + "Install it by running `pipx install .` in Hyperbole's folder, or set hyperbole.path.",
    "Open Settings", "Try Again",
  );
  if (choice === "Open Settings") vscode.commands.executeCommand("workbench.action.openSettings", "hyperbole.path");
  if (choice === "Try Again") restart();
}

// One at a time; and a start that fails, which the client reports itself, must not block the next.
function restart() {
  starting = starting.then(start).catch(() => {});
  return starting;
}

async function start() {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("hyperbole");
  const command = findServer(settings.path);
  if (!command) return void explainMissing(settings.path);
  const args = ["lsp"];
  for (const name of ["models", "threads"]) if (settings[name]) args.push(`--${name}`, String(settings[name]));
  client = new LanguageClient("hyperbole", "Hyperbole", { command, args }, {
    documentSelector: LANGUAGES.map((language) => ({ language })),
    synchronize: { configurationSection: "hyperbole" },
    middleware: {
      // A quick pick suits rewrites better than the server's prompt, which would be a notification.
      executeCommand: (name, args, next) => (name === "hyperbole.suggest" ? pick(args[0]) : next(name, args)),
    },
  });
  await client.start();
}

async function pick(place) {
  const document = vscode.workspace.textDocuments.find((open) => client.code2ProtocolConverter.asUri(open.uri) === place.uri);
  if (!document) return;
  const { version } = document;
  const rewrites = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Hyperbole is thinking" },
    () => client.sendRequest("workspace/executeCommand", { command: "hyperbole.rewrites", arguments: [place] }),
  );
  if (!rewrites?.length) return; // The server has said why.
  const title = await vscode.window.showQuickPick(rewrites.map((rewrite) => rewrite.title), { placeHolder: "Choose a rewrite" });
  const chosen = rewrites.find((rewrite) => rewrite.title === title);
  if (!chosen) return;
  if (document.isClosed || document.version !== version) {
    return vscode.window.showInformationMessage("Hyperbole: The text has changed since that rewrite was offered. Ask again.");
  }
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, client.protocol2CodeConverter.asRange(chosen.range), chosen.newText);
  await vscode.workspace.applyEdit(edit);
}

function rewriteSelection(down) {
  const editor = vscode.window.activeTextEditor;
  if (!client) return restart();
  if (!LANGUAGES.includes(editor?.document.languageId)) {
    return vscode.window.showInformationMessage(`Hyperbole reads these languages: ${LANGUAGES.join(", ")}.`);
  }
  const { asUri, asRange } = client.code2ProtocolConverter;
  return pick({ uri: asUri(editor.document.uri), range: asRange(editor.selection), down });
}

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("hyperbole.exaggerate", () => rewriteSelection(false)),
    vscode.commands.registerCommand("hyperbole.toneDown", () => rewriteSelection(true)),
    vscode.commands.registerCommand("hyperbole.restart", restart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (START_SETTINGS.some((name) => event.affectsConfiguration(`hyperbole.${name}`))) restart();
    }),
  );
  return restart();
}

async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

module.exports = { activate, deactivate };
